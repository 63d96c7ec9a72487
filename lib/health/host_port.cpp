#include "health/host_port.hpp"

#include <algorithm>

#include "health/judge.hpp"

namespace pmad {
namespace {

EndFacts counts_of(const History& history, Time start, Instant now) {
  // Rounding to milliseconds must not move a count out of the window.
  const auto wall_of = [&](Time time) {
    return time > start ? std::max(now.wall_of(time), now.wall_of(start) + 1ms) : now.wall_of(time);
  };
  EndFacts end;
  for (const auto& [topic, series] : history.series) {
    if (topic.kind != EventKind::link_down && topic.kind != EventKind::errors) continue;
    CounterFacts& counter =
        end.find_or_add(topic.kind == EventKind::link_down ? kCounters[kLinkDowns].name : topic.counter);
    for (const Occurrence& rise : ending_after(series, start - 1h))
      counter.rises.push_back({wall_of(rise.first), wall_of(rise.last), rise.count, rise.unwatched});
  }
  if (history.link && history.link->state == LinkState::missing) return end;
  for (const std::string& name : history.saturated) end.find_or_add(name).is_saturated = true;
  return end;
}

LinkFacts facts_of(const PortLabel& label, const History& history, const Limits& limits, Time start,
                   Instant now) {
  LinkFacts link{.window = {now.wall_of(start), now.wall}, .near = counts_of(history, start, now)};
  for (const CounterFacts& counter : link.near.counters) {
    if (!counter.rises.empty()) link.window.until = std::max(link.window.until, counter.rises.back().last);
  }
  if (!history.link || history.link_unreadable) return link;
  link.state = history.link->state;
  link.rate = history.link->rate;
  if (const Series& downs = history.series_of({EventKind::link_down}); !downs.empty())
    link.state_since = now.wall_of(downs.back().last);
  // Every InfiniBand adapter has four lanes. Ethernet has one at many speeds.
  if (!label.is_roce) link.enabled_lanes = 4;
  link.expected = {{ExpectedRate::Source::configured, limits.expect_gbps},
                   {ExpectedRate::Source::earlier, history.best_gbps}};
  return link;
}

Finding unreadable(std::string what) { return {.kind = FindingKind::unreadable, .detail = std::move(what)}; }

std::optional<Finding> unreadable_link(const History& history, const Limits& limits) {
  if (!history.link || history.link_unreadable) return unreadable("the link's state");
  if (history.link->is_active() && !history.link->rate && limits.expect_gbps > 0)
    return unreadable("the link's rate");
  return std::nullopt;
}

std::optional<Finding> unreadable_counter(const History& history) {
  if (!history.shows_errors) return unreadable("");
  for (const auto& [name, baseline] : history.baselines) {
    if (baseline.unreadable_since && !is_routine(name))
      return Finding{.kind = FindingKind::unreadable, .counter = name};
  }
  return std::nullopt;
}

}  // namespace

Limits Limits::overridden_by(const Limits& other) const {
  Limits limits = other;
  if (other.expect_gbps == 0) limits.expect_gbps = expect_gbps;
  limits.thresholds.insert(thresholds.begin(), thresholds.end());
  return limits;
}

std::vector<Finding> judge_host_port(const PortLabel& label, const History& history, const Limits& limits,
                                     Time start, Instant now) {
  std::vector<Finding> findings = judge_link(facts_of(label, history, limits, start, now), limits.thresholds);
  if (const auto doubt = unreadable_link(history, limits)) findings.push_back(*doubt);
  const bool is_missing = history.link && history.link->state == LinkState::missing;
  if (const auto doubt = unreadable_counter(history); doubt && !is_missing && start < now.time)
    findings.push_back(*doubt);
  return findings;
}

}  // namespace pmad
