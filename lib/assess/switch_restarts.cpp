// A switch took its links down if none of them stayed up.
#include <algorithm>

#include "assess/restart_search.hpp"

namespace pmad {
namespace {

// Its counters began again, and most of its neighbours saw their links go.
bool has_begun_again(const JointLoss& joint) {
  return joint.count(&Candidate::may_be_new) > 0 &&
         2 * joint.count(&Candidate::is_certain) > joint.lost.size() + joint.cannot_tell;
}

// All of its links are down or in Init, as far as they can be seen.
bool has_lost_all(const Timeline& timeline, const JointLoss& joint) {
  const auto is_seen_from_outside = [&](const Candidate* loss) {
    return loss->seen && timeline.link_at(loss->far, loss->went.until).is_reached &&
           !timeline.link_at(loss->near, loss->went.until).is_reached;
  };
  const auto is_silent = [&](const Candidate* loss) {
    return !loss->is_certain() && loss->lasts && timeline.link_at(loss->far, loss->back).is_reached;
  };
  const size_t fewest = joint.count(&Candidate::lasts) > 0 ? 1 : 2;
  const auto was_read = [&](const Candidate* loss) {
    return timeline.link_at(loss->near, loss->went.until).is_read;
  };
  // A switch that answers has an active link.
  if (std::ranges::any_of(joint.lost, was_read) && joint.cannot_tell > 0) return false;
  if (joint.count(&Candidate::is_its_own) < fewest) return false;
  return joint.was_seen_whole(timeline) && std::ranges::none_of(joint.lost, is_silent) &&
         ((joint.lost.size() > 1 && joint.count(&Candidate::is_certain) == joint.lost.size()) ||
          std::ranges::any_of(joint.lost, is_seen_from_outside));
}

// In the first round, links in Init point to this switch only if the subnet manager has brought up its
// neighbours.
bool was_in_service(RestartSearch& search, const JointLoss& joint) {
  const WallTime first = search.timeline.first_round();
  if (joint.lost.front()->went.until != first)
    return std::ranges::any_of(joint.lost, [&](const Candidate* loss) { return search.was_cabled(*loss); });
  const auto is_active_trunk = [&](const PortRef& port) {
    const SeenLink& link = search.timeline.link_at(port, first);
    return link.state == LinkState::active && link.peer && link.peer->node->is_switch();
  };
  return std::ranges::any_of(joint.lost, [&](const Candidate* loss) {
    return loss->far.node->is_switch() &&
           std::ranges::any_of(search.machines.ports_beside(loss->far, first), is_active_trunk);
  });
}

void add_switch(RestartSearch& search, const JointLoss& joint, bool has_restarted) {
  const Restart& restart = search.add({Restart::Of::switch_, has_restarted}, joint.lost, DownCause::restart);
  for (const Restart::Part& part : restart.parts) {
    for (Candidate& same : search.losses_around(part.loss.far, part.when))
      same.is_of_a_switch |= are_one_round(same.period(), part.when);
  }
}

}  // namespace

// Those whose counters prove a restart come first, since they explain what their neighbours lost.
void find_switch_restarts(RestartSearch& search, const std::vector<std::vector<PortRef>>& switches) {
  for (const bool by_counters : {true, false}) {
    for (const std::vector<PortRef>& ports : switches) {
      for (const Candidate* loss : search.in_order(ports)) {
        if (loss->is_taken || loss->is_of_a_switch) continue;
        const JointLoss joint = search.joint_loss(*loss, ports);
        const bool took_them_down =
            by_counters ? has_begun_again(joint) : has_lost_all(search.timeline, joint);
        if (took_them_down && was_in_service(search, joint)) add_switch(search, joint, by_counters);
      }
    }
  }
}

}  // namespace pmad
