// Reports restarts as outages.
#pragma once

#include <vector>

#include "assess/assess.hpp"
#include "assess/layout_history.hpp"
#include "assess/restarts.hpp"

namespace pmad {

// A restart takes the place of the outage that rounds saw of a host, and extends that of a switch. A host
// that is back is a fault only for a job that it interrupted.
void add_restarts(std::vector<LayoutFault>& faults, const std::vector<Restart>& restarts,
                  const Timeline& timeline, const Question& question);

}  // namespace pmad
