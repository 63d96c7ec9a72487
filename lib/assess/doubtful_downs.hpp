// Decides on the link-downs that only one end counted, and that no restart explains.
#pragma once

#include "model/timeline.hpp"

namespace pmad {

// A port does not count a link-down that it caused itself. So such a link-down is a flap only if there is
// other evidence of a bad cable, such as errors. Otherwise its cause is marked as unknown.
void add_doubtful_downs(const Timeline& timeline, PortCounts& counts);

}  // namespace pmad
