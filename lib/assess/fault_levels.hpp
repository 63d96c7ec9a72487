// Tells when a fault has got worse.
#pragma once

#include <vector>

#include "model/timeline.hpp"

namespace pmad {

// Raises the fault's levels to those of its recent findings, and returns whether it has got worse. `before`
// are the recent findings of the round before.
bool note_levels(Fault& fault, const std::vector<Finding>& before, Period round);

}  // namespace pmad
