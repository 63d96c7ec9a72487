#include "assess/restart_search.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "judge/measures.hpp"

namespace pmad {
namespace {

// A rail that went down a round before the others has a fault of its own if it counted this many times more
// errors than they did.
constexpr double kTimesOtherRailsErrors = 10;

}  // namespace

bool JointLoss::was_seen_whole(const Timeline& timeline) const {
  const auto saw_none_active = [&](const Candidate* seen) {
    return seen->seen && std::ranges::none_of(lost, [&](const Candidate* loss) {
             return timeline.link_at(loss->near, seen->went.until).state == LinkState::active;
           });
  };
  return std::ranges::none_of(lost,
                              [](const Candidate* loss) { return loss->is_certain() && !loss->seen; }) &&
         std::ranges::any_of(lost, saw_none_active);
}

std::vector<Candidate>& RestartSearch::losses_at(const PortRef& port) {
  const auto [entry, is_new] = losses_.try_emplace(port);
  if (is_new) {
    for (LinkLoss& loss : losses_of(timeline, counts, port, period_.since))
      entry->second.push_back({std::move(loss)});
  }
  return entry->second;
}

std::span<Candidate> RestartSearch::losses_around(const PortRef& port, Period period) {
  return losses_in(std::span(losses_at(port)), {period.since - kReadingSkew, period.until + kReadingSkew});
}

std::vector<Candidate*> RestartSearch::in_order(const std::vector<PortRef>& ports) {
  std::vector<Candidate*> all;
  for (const PortRef& port : ports) {
    for (Candidate& loss : losses_at(port)) {
      if (loss.is_certain() || loss.is_first) all.push_back(&loss);
    }
  }
  std::ranges::stable_sort(all, {}, [](const Candidate* loss) { return loss->went.until; });
  // A loss that began in the period can be explained by later ones that it overlaps.
  WallTime until = period_.until;
  for (const Candidate* loss : all) {
    if (loss->went.since < period_.until) until = std::max(until, loss->back);
  }
  std::erase_if(all, [&](const Candidate* loss) { return loss->went.since >= until; });
  return all;
}

// Null if the port's link did not go at about that time.
Candidate* RestartSearch::lost_with(const Candidate& first, const PortRef& port) {
  const auto rank = [](const Candidate& one) {
    return std::tuple(one.may_be_new() || one.lasts, one.is_certain(), one.back);
  };
  Candidate* best = nullptr;
  for (Candidate& loss : losses_around(port, first.went)) {
    // Discovery may only have missed a link that stayed up.
    const bool was_missed = !loss.is_certain() && !loss.lasts && !loss.may_be_new() &&
                            (counts_link_downs(timeline.past_of(port), loss.period()) ||
                             counts_link_downs(timeline.past_of(loss.far), loss.period()));
    if (loss.is_taken || loss.is_first || was_missed || !are_adjacent(loss.went, first.went)) continue;
    if (best == nullptr || rank(loss) > rank(*best)) best = &loss;
  }
  return best;
}

JointLoss RestartSearch::joint_loss(const Candidate& first, const std::vector<PortRef>& ports) {
  // A loss is explained if it has a known cause already, began in the same round and lasted about as long.
  const auto is_explained = [&](const Candidate& loss) {
    return loss.is_taken && are_one_round(loss.went, first.went) &&
           first.seen.value_or(first.went).until < loss.back + kLinkUpTime;
  };
  JointLoss joint;
  for (const PortRef& port : ports) {
    if (Candidate* loss = lost_with(first, port)) {
      joint.lost.push_back(loss);
      continue;
    }
    const SeenLink& before = timeline.link_at(port, std::max(first.went.since, timeline.first_round()));
    if (before.state != LinkState::active || !before.peer || before.peer->node->is_aggregation() ||
        std::ranges::any_of(losses_around(port, first.went), is_explained))
      continue;
    if (counts_link_downs(timeline.past_of(port), first.period()) ||
        counts_link_downs(timeline.past_of(*before.peer), first.went))
      return {.one_stayed = true};
    ++joint.cannot_tell;
  }
  return joint;
}

// Whether the link was cabled before the loss. A running sweep may no longer hold the state before it.
bool RestartSearch::was_cabled(const LinkLoss& loss) const {
  const PortTimeline& past = timeline.past_of(loss.near);
  if (const SeenLink* before = value_at(past.links, loss.went.since)) return before->peer == loss.far;
  const SeenLink& first = past.link_at(loss.went.until);
  return loss.went.since >= timeline.first_round() && !first.is_reached && first.state == LinkState::down;
}

bool RestartSearch::has_reason(const LinkLoss& loss, std::string_view reason) const {
  return has_counted(counts, loss.near, loss.far, reason, loss.went);
}

bool RestartSearch::has_own_fault(const Candidate& loss, const std::vector<Candidate*>& rails) const {
  if (has_reason(loss, kDownsForBadSignal)) return true;
  if (loss.near.node->is_switch()) return false;
  double others = 0;
  bool is_early = false;
  for (const Candidate* other : rails) {
    if (other == &loss || !other->is_certain()) continue;
    others = std::max(others, error_level(counts, other->far, other->went));
    is_early |= other->went.until > loss.went.until && !are_one_round(other->went, loss.went);
  }
  return is_early &&
         error_level(counts, loss.far, loss.went) > std::max(1.0, kTimesOtherRailsErrors * others);
}

Restart& RestartSearch::add(Restart restart, const std::vector<Candidate*>& lost, DownCause cause) {
  WallTime all_up = WallTime::max();
  // A machine may have restarted several times between two rounds, and then all its links say so.
  uint64_t fewest_downs = lost.size() > 1 ? UINT64_MAX : 0;
  for (const Candidate* loss : lost) {
    if (loss->up) all_up = std::min(all_up, *loss->up + kLinkUpTime);
    fewest_downs = std::min(fewest_downs, loss->downs_at(Side::far));
  }
  for (Candidate* loss : lost) {
    loss->is_taken = true;
    if (has_own_fault(*loss, lost)) continue;
    if (!loss->is_of_a_switch) excuse(*loss, std::max(kDownsPerBoot, fewest_downs), cause);
    restart.parts.push_back({.loss = *loss,
                             .when = {loss->went.since, std::min(loss->back, all_up)},
                             .lasts = loss->lasts && loss->back <= all_up,
                             .is_of_a_switch = loss->is_of_a_switch});
  }
  return restarts.emplace_back(std::move(restart));
}

void RestartSearch::excuse(const LinkLoss& loss, uint64_t most, DownCause cause) {
  auto [at_near, at_far] = loss.downs;
  // A reset of the counter can hide a link-down, and leave its errors.
  if (loss.seen && !loss.was_counted_as_it_went())
    at_far.insert(at_far.begin(), {loss.went.since + 1ms, loss.went.until, 1});
  if (loss.seen && loss.began_again && at_near.empty()) at_near = {{loss.went.since + 1ms, loss.back, 1}};
  const auto excuse_at = [&](const PortRef& end, const std::vector<Rise>& rises, uint64_t left) {
    for (Rise rise : rises) {
      rise.count = std::min(rise.count, left);
      left -= rise.count;
      if (rise.count > 0) counts[end].add_cause({rise, cause});
    }
  };
  excuse_at(loss.far, at_far, most);
  // A restart zeroes the node's counters, so its own end does not show the first link-down.
  excuse_at(loss.near, at_near, kDownsPerBoot - 1);
}

}  // namespace pmad
