// What only the latest round can say of a cable: the hosts' verdicts, congestion, and why a port counted
// errors.
#pragma once

#include <vector>

#include "assess/cable_rules.hpp"

namespace pmad {

// Completes the findings of a cable for a question about the present.
void add_latest_round(std::vector<Finding>& findings, const Timeline& timeline, const Cable& cable);

}  // namespace pmad
