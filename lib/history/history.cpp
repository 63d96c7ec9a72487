#include "history/history.hpp"

#include <algorithm>
#include <utility>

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

}  // namespace

void History::record(const Event& event) {
  append(series[event.topic], event.occurrence);
  if (event.topic.kind == EventKind::link_down)
    link_downs = saturating_add(link_downs, event.occurrence.count);
}

History::Events History::observe_adapter(const AdapterState& seen, Time now) {
  const AdapterState before = std::exchange(adapter, seen);
  if (seen == before) return {};
  const std::optional<PcieLink> best = expected.pcie;
  if (seen.pcie) {
    const PcieLink known = best.value_or(*seen.pcie);
    expected.pcie = {std::max(known.lanes, seen.pcie->lanes),
                     std::max(known.gigatransfers, seen.pcie->gigatransfers)};
  }
  if (const auto last = before.pcie ? before.pcie : best; last && seen.pcie && last != seen.pcie)
    return record_one(*this, EventKind::pcie_changed, now, last->name() + " to " + seen.pcie->name());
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
              .pcie = adapter.pcie,
              .is_accepted = true,
              .accepts_init = present.state == LinkState::init || present.state == LinkState::armed};
  return record_one(*this, EventKind::forgotten, now);
}

History::Events History::note_replacement(Time now) { return record_one(*this, EventKind::replaced, now); }

History::Events History::note_bonding(Time now) {
  // Some kernels give a bond the sum of its links' rates.
  expected.rate.reset();
  if (const auto downs = series.find({EventKind::link_down}); downs != series.end())
    std::erase_if(downs->second, [&](const Occurrence& down) { return down.first > now - kTimeToBond; });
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
                 .saturated = saturated};
  if (next.link) next.link->lid = {};
  for (const auto& [name, baseline] : baselines) {
    // One name is enough for the verdict.
    if (baseline.unreadable_since && !is_routine(name) && next.unreadable.empty())
      next.unreadable.insert(name);
  }
  if (!conditions.empty()) {
    const Condition& last = conditions.back();
    next.since = last.since;
    next.state_since = next.link && !last.has_state(next.link->state) ? now : last.state_since;
    if (next == last) return;
  }
  next.since = now;
  // They are large and come seldom, so the vector is not left to double.
  conditions.reserve(conditions.size() + 1);
  conditions.push_back(std::move(next));
  if (conditions.size() <= kMaxSeriesLength) return;
  conditions.erase(conditions.begin());
  began = std::max(began, conditions.front().since);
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

bool is_routine(std::string_view counter) { return counter == kCounters[kXmitWait].name; }

}  // namespace pmad
