// What the operator's comments make of the faults. The recorder and every reader of the record apply them, so
// a comment holds from the moment that it is written.
#pragma once

#include "model/fault.hpp"

namespace pmad {

void close_fault(Fault& fault, Life::Closing closing);

// The downtime that holds for the node at that time. Null if there is none.
const Comment* downtime_of(const Comments& comments, const Node& node, WallTime time);

// Closes the faults that were mended or planned, opens those whose comment was deleted, and says which are
// known. Rounds are up to `slack` apart.
void apply_comments(Faults& faults, const Comments& comments, WallTime now, Millis slack);

}  // namespace pmad
