// A link that is slow on purpose, by the plan or by the operator's word.
#pragma once

#include <span>

#include "model/timeline.hpp"

namespace pmad {

// Returns the time from which a finding about a port's rate no longer holds, or WallTime::max(). `links`
// begins with the change that caused the finding. If the link had been faster, the time before the rate was
// accepted stays a fault. Otherwise the rate is accepted for all time.
WallTime accepted_from(const Finding& slow, const PortRef& port, std::span<const Dated<SeenLink>> links,
                       const Comments& comments, bool is_present);

}  // namespace pmad
