// What an operator does in a week: repairs, acks and maintenance.
#pragma once

#include <vector>

#include "weeks/history.hpp"

namespace weeks {

// What may go down without splitting the fabric.
struct Expendable {
  std::vector<size_t> hosts;
  std::vector<size_t> switches;
  std::vector<size_t> cables;
};

// It has dice of its own, and changes no event or job that is there.
void plant_work(History& history, const Expendable& expendable);

}  // namespace weeks
