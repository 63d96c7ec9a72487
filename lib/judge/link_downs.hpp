// Tells a link that flapped, which both ends count, from a node that restarted, which forgets its count.
#pragma once

#include "judge/judge.hpp"

namespace pmad {

// The link-downs that one end counted, by their cause.
struct LinkDowns {
  std::vector<Rise> flaps;
  std::vector<Rise> restarts;  // of the node at the other end
};

// Without the other end's counts, each is taken for a flap.
LinkDowns sort_link_downs(const EndFacts& end, const EndFacts* other);

// The rises without what the restarts can have caused, which is `per_restart` for each.
std::vector<Rise> without_restarts(std::vector<Rise> rises, const std::vector<Rise>& restarts,
                                   uint64_t per_restart);

}  // namespace pmad
