// A link that is slow on purpose, by the plan or by the operator's word.
#pragma once

#include <span>

#include "model/timeline.hpp"

namespace pmad {

// From when on a finding about a port's rate no longer holds, or WallTime::max(). `links` begins with the
// change that the finding is of. A link that had been faster stays a fault of the past, and any other was
// always right.
WallTime accepted_from(const Finding& slow, const PortRef& port, std::span<const Dated<SeenLink>> links,
                       const Comments& comments, bool is_present);

}  // namespace pmad
