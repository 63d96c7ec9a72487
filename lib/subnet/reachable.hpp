// A packet to a LID that has no route is counted as an error by the switch that drops it. So a sweep sends
// only to ports that a chain of active links leads to.
#pragma once

#include "model/port.hpp"

namespace pmad {

// Gives each other port an error. A link whose state discovery could not learn may be active.
void rule_out_unreachable(Ports& ports);

// After that: false if the LID is known to lead nowhere.
bool may_be_reachable(const Ports& ports, Lid lid);

}  // namespace pmad
