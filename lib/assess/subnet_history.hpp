// The findings of the subnet's checks, from round to round.
#pragma once

#include <vector>

#include "assess/found.hpp"
#include "assess/scoped_links.hpp"

namespace pmad {

// Whether there is a fault that the last round did not have. The subnet manager may still be fixing it.
bool has_new_subnet_fault(const Timeline& timeline, const SubnetFindings& findings);

// Adds the findings of the timeline's last round.
void note_subnet_findings(Timeline& timeline, SubnetFindings findings);

// Those that held in the window and bear on its scope, each with its start and end.
std::vector<Found> subnet_history(const Timeline& timeline, const Question& question,
                                  const ScopedLinks& links);

}  // namespace pmad
