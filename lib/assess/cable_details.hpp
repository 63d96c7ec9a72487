// The counts and serial numbers of cables, for a report that shows each of them.
#pragma once

#include <vector>

#include "assess/cable_rules.hpp"

namespace pmad {

// `counts` has the cables' ends in the report's window.
void add_cable_details(Report& report, const Timeline& timeline, const std::vector<Cable>& cables,
                       const PortCounts& counts);

// Gives a report of faults the fabric as it last was, and the details of the cables that have an open one.
void add_fabric_of_faults(Report& report, Timeline& timeline);

}  // namespace pmad
