// The traffic between a sweep's last two rounds, in words.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/report.hpp"

namespace pmad {

// What the port sent and received. Empty if that is not known.
std::vector<std::string> traffic_of(const Report& report, const Port& port);

struct BusiestPort {
  const Port* port = nullptr;
  std::vector<std::string> facts;
};
std::optional<BusiestPort> busiest_port(const Report& report);

}  // namespace pmad
