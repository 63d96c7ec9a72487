// What the ends of a cable counted in a window, and which modules they held.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "history/counts.hpp"
#include "model/port.hpp"

namespace pmad {

// What a port showed while it led elsewhere belongs to another cable.
struct EndDetails {
  std::vector<Period> counted;         // the parts of the window in which it was read, oldest first
  std::vector<CounterFacts> counters;  // those that rose, with the rises that overlap the window
  std::vector<std::string> serials;    // other people's text, oldest first
};

struct CableDetails {
  PortRef near;
  std::optional<PortRef> far;
  std::array<EndDetails, 2> ends;  // by Side
};

}  // namespace pmad
