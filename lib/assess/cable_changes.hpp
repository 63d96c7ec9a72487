// A cable's past, followed by its serial number.
#pragma once

#include <vector>

#include "assess/assess.hpp"

namespace pmad {

// Cables that came to these ports in the window, and those whose raw error rate rose in the week before its
// end.
std::vector<FabricEvent> cable_changes(Timeline& timeline, const std::vector<PortRef>& ports,
                                       const Question& question);

}  // namespace pmad
