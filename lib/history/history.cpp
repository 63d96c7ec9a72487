#include "history/history.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "counters/ethernet.hpp"
#include "counters/table.hpp"

namespace pmad {
namespace {

// Making a bond takes its links down and its devices away before the bond's device appears.
constexpr Duration kTimeToBond = 1min;

History::Events record_one(History& history, EventKind kind, Time now, std::string detail = {}) {
  if (!history.observed_at) return {};
  const Event event{{kind}, {now, now, 1, false, std::move(detail)}};
  history.record(event);
  history.update_condition(now);
  return {event};
}

// Raises what is expected of each hop, and returns the words for those that have changed.
std::vector<std::string> follow_pcie(const AdapterState& before, const AdapterState& seen,
                                     std::vector<PcieLink>& best) {
  std::vector<std::string> changes;
  for (size_t hop = 0; hop < seen.pcie.size(); ++hop) {
    const auto& [link, allowed, address] = seen.pcie[hop];
    if (hop == best.size()) best.push_back(link);
    if (const PcieLink last = hop < before.pcie.size() ? before.pcie[hop].link : best[hop]; last != link)
      changes.push_back(
          fmt::format("{} to {}{}{}", last.name(), link.name(), address.empty() ? "" : " at ", address));
    best[hop] = {std::max(best[hop].lanes, link.lanes),
                 std::max(best[hop].gigatransfers, link.gigatransfers)};
  }
  return changes;
}

// One unreadable counter is enough to make the verdict unknown, so only the first is kept.
NameSet first_unreadable(const LatestState& state) {
  if (state.ethernet_failure) return {state.ethernet_failure->detail};
  for (const auto& [name, baseline] : state.baselines) {
    if (baseline.unreadable_since && !is_routine(name)) return {name};
  }
  return {};
}

}  // namespace

RailSetup LatestState::setup() const {
  RailSetup all = ethernet.setup;
  all[SetupItem::firmware] = adapter.firmware;
  const auto narrowest = std::ranges::min_element(
      adapter.pcie, {}, [](const PcieHop& hop) { return hop.link.lanes * hop.link.gigatransfers; });
  if (narrowest != adapter.pcie.end()) all[SetupItem::pcie] = narrowest->link.name();
  return all;
}

NameSet LatestState::lost_members() const {
  NameSet lost;
  for (const auto& [name, member] : ethernet.members) {
    if (member.state != BondMember::State::up) lost.insert(name);
  }
  return lost;
}

void History::record(const Event& event) {
  append(series[event.topic], event.occurrence);
  if (event.topic.kind == EventKind::link_down)
    link_downs = saturating_add(link_downs, event.occurrence.count);
}

History::Events History::observe_adapter(const AdapterState& seen, Time now) {
  const AdapterState before = std::exchange(adapter, seen);
  if (seen == before) return {};
  if (const auto changes = follow_pcie(before, seen, expected.pcie); !changes.empty())
    return record_one(*this, EventKind::pcie_changed, now, fmt::to_string(fmt::join(changes, ", ")));
  if (seen.excuse == Excuse::lent) return record_one(*this, EventKind::lent, now);
  if (seen.excuse == Excuse::bonded) return note_bonding(now);
  if (observed_at) update_condition(now);
  return {};
}

History::Events History::forget(Time now) {
  const Link present = link.value_or(Link{});
  expected = {.active = present.is_active(),
              .carries_rdma = expected.carries_rdma && present.is_active(),
              .rate = present.is_active() ? present.rate : std::nullopt,
              .is_accepted = true,
              .accepts_init = present.state == LinkState::init || present.state == LinkState::armed,
              .members = ethernet.members.size(),
              .spare_members = lost_members(),
              .accepted_setup = setup()};
  for (const PcieHop& hop : adapter.pcie) expected.pcie.push_back(hop.link);
  return record_one(*this, EventKind::forgotten, now);
}

History::Events History::note_replacement(Time now) { return record_one(*this, EventKind::replaced, now); }

History::Events History::note_bonding(Time now) {
  // Some kernels give a bond the sum of its links' rates.
  expected.rate.reset();
  // The new device has another interface, and a GID table of its own.
  ethernet = {};
  for (auto& [topic, downs] : series) {
    if (topic.kind == EventKind::link_down || topic.kind == EventKind::member_down)
      std::erase_if(downs, [&](const Occurrence& down) { return down.first > now - kTimeToBond; });
  }
  return record_one(*this, EventKind::bonding, now);
}

void History::stop_watching(Time now) {
  if (next_due != kNever) next_due = std::min(next_due, now);
}

void History::update_condition(Time now) {
  if (rebooted && !link) return;
  Condition next{.link = link_unreadable ? std::nullopt : link,
                 .adapter = adapter,
                 .expected = expected,
                 .shows_errors = shows_errors,
                 .unreadable = first_unreadable(*this),
                 .saturated = saturated,
                 .setup = setup(),
                 .members = ethernet.members.size(),
                 .lost_members = lost_members()};
  if (next.link) next.link->lid = {};
  if (!conditions.empty()) {
    const Condition& last = conditions.back();
    next.since = last.since;
    next.state_since = next.link && !last.has_state(next.link->state) ? now : last.state_since;
    if (next == last) return;
  }
  next.since = now;
  // They come seldom, so the vector is not left to double.
  conditions.reserve(conditions.size() + 1);
  add_condition(std::move(next));
  if (conditions.size() <= kMaxSeriesLength) return;
  conditions.erase(conditions.begin());
  began = std::max(began, conditions.front().since);
}

void History::add_condition(Condition condition) {
  constexpr size_t kCompared = 8;
  for (const Condition& earlier : std::span(conditions).last(std::min(conditions.size(), kCompared))) {
    condition.adapter.share_if_equal(earlier.adapter);
    condition.expected.share_if_equal(earlier.expected);
    condition.setup.share_if_equal(earlier.setup);
  }
  conditions.push_back(std::move(condition));
}

const Series& History::series_of(const Topic& topic) const {
  static const Series none;
  const auto found = series.find(topic);
  return found == series.end() ? none : found->second;
}

const Condition* History::condition_at(Time time) const {
  const auto later = std::ranges::upper_bound(conditions, time, {}, &Condition::since);
  return later == conditions.begin() ? nullptr : &*std::prev(later);
}

bool is_routine(std::string_view counter) {
  return counter == kCounters[kXmitWait].name || measure_of(counter) == kCorrectedBits;
}

}  // namespace pmad
