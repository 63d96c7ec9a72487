// Opens a fault when a round finds it, and closes it when there is evidence that it is over.
#pragma once

#include "model/report.hpp"

namespace pmad {

// Brings the timeline's faults up to its last round, which the report is of.
void follow_faults(Timeline& timeline, const Report& report);

}  // namespace pmad
