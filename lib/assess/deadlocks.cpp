#include "assess/deadlocks.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "assess/cable_rules.hpp"
#include "assess/link_losses.hpp"
#include "assess/machines.hpp"
#include "judge/measures.hpp"

namespace pmad {
namespace {

// In a round, or in each hour of a longer one.
constexpr uint64_t kLeastAgedDiscards = 1000;
// A reroute or a link change explains discards for at most this long.
constexpr Millis kLongestRerouting = 5min;

bool is_many(const Rise& rise) {
  return rise.count / static_cast<uint64_t>(std::max<int64_t>(1, rise.period().length() / 1h)) >=
         kLeastAgedDiscards;
}

// The times at which a link or a route changed, or at which discovery lost sight of some.
std::vector<Period> changes_in(Timeline& timeline, const PortCounts& counts, Period period) {
  std::vector<Period> changes;
  for (const auto& reroute : timeline.reroutes(period)) {
    if (!reroute.value.empty()) changes.push_back(reroute.when);
  }
  for (const auto& [port, facts] : counts) {
    for (const Rise& rise : link_downs_of(counts, port)) changes.push_back(rise.period());
  }
  for (const auto& [port, past] : timeline.ports) {
    for (const auto& [when, link] : held_in(past.links, period)) {
      const bool went_down = link.peer && link.state == LinkState::down && past.link_at(when.since).is_up();
      if (went_down || link.unexplored != Unexplored::no) changes.push_back(when);
    }
  }
  return changes;
}

// Empty unless all of the switch's working uplinks, and at least two, discarded many packets in that round.
std::optional<Found> stall_in(const Timeline& timeline, const PortCounts& counts,
                              const std::vector<PortRef>& ports, Period round) {
  Found found{{.kind = Subject::Kind::node, .near = ports.front().whole_node()},
              {.kind = "deadlock"_kind, .severity = Severity::fault, .count = 0, .period = round}};
  for (const PortRef& port : ports) {
    const SeenLink& link = timeline.past_of(port).link_read_at(round.until);
    if (link.state != LinkState::active || !link.peer || !link.peer->node->is_switch() || !link.is_read ||
        (link.saturated[kXmitDiscards] && rises_of(counts, port, kAgedDiscards).empty()))
      continue;
    const auto rises = rises_overlapping(rises_of(counts, port, kAgedDiscards), round);
    const auto rise =
        std::ranges::find_if(rises, [&](const Rise& one) { return are_one_round(one.period(), round); });
    if (rise == rises.end() || !(is_many(*rise) || link.saturated[kXmitDiscards])) return std::nullopt;
    found.subject.ports.push_back(port);
    found.finding.count = saturating_add(found.finding.count.value_or(0), rise->count);
  }
  return found.subject.ports.size() >= 2 ? std::optional(found) : std::nullopt;
}

// A stall in each round, oldest first.
std::vector<Found> stalls_of(const Timeline& timeline, const PortCounts& counts,
                             const std::vector<PortRef>& ports) {
  std::map<WallTime, Period> rounds;
  for (const PortRef& port : ports) {
    for (const Rise& rise : rises_of(counts, port, kAgedDiscards)) rounds.emplace(rise.last, rise.period());
  }
  std::vector<Found> stalls;
  std::optional<Period> last;
  for (const auto& [time, round] : rounds) {
    if (last && are_one_round(*last, round)) continue;
    last = round;
    if (auto stall = stall_in(timeline, counts, ports, round)) stalls.push_back(std::move(*stall));
  }
  return stalls;
}

bool explains(Period change, Period round) {
  // A port that was out of reach for long does not say when its link went down.
  if (change.until > round.until + round.length()) return false;
  return are_one_round(change, round) || (change.until < round.until && are_adjacent(change, round));
}

// Rounds that follow each other make one finding.
void add_unexplained(std::vector<Found> stalls, const std::vector<Period>& changes, Period window,
                     std::vector<Found>& found) {
  Period run;
  bool is_told = false;
  for (Found& stall : stalls) {
    const Period round = stall.finding.period.value_or(window);
    const bool goes_on = are_adjacent(run, round);
    is_told &= goes_on;
    run = goes_on ? hull_of(run, round) : round;
    const bool is_explained =
        round.since - run.since < kLongestRerouting &&
        std::ranges::any_of(changes, [&](Period change) { return explains(change, round); });
    if (!overlap(round, window) || is_explained) continue;
    if (!std::exchange(is_told, true)) {
      found.push_back(std::move(stall));
      continue;
    }
    Finding& all = found.back().finding;
    all.count = saturating_add(all.count.value_or(0), stall.finding.count.value_or(0));
    all.period = hull_of(all.period.value_or(round), round);
  }
}

}  // namespace

std::vector<Found> find_deadlocks(Timeline& timeline, const PortCounts& counts, Period window) {
  std::map<PortRef, std::vector<Found>> by_switch;
  Machines machines(timeline);
  for (const auto& [port, facts] : counts) {
    if (std::ranges::any_of(rises_of(counts, port, kAgedDiscards), is_many) &&
        !by_switch.contains(port.whole_node()))
      by_switch[port.whole_node()] = stalls_of(timeline, counts, machines.ports_beside(port, window.until));
  }
  std::erase_if(by_switch, [](const auto& entry) { return entry.second.empty(); });
  if (by_switch.empty()) return {};

  const std::vector<Period> changes = changes_in(timeline, counts, around(window));
  std::vector<Found> found;
  for (auto& [node, stalls] : by_switch) add_unexplained(std::move(stalls), changes, window, found);
  return found;
}

}  // namespace pmad
