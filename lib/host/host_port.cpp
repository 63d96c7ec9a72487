#include "host/host_port.hpp"

#include <algorithm>

#include "host/host_adapter.hpp"
#include "judge/judge.hpp"
#include "judge/measures.hpp"
#include "judge/time_shares.hpp"

namespace pmad {
namespace {

// The counter name under which a topic's events are judged. It is empty if they are not counts.
std::string counter_of(const Topic& topic) {
  switch (topic.kind) {
    case EventKind::link_down: return std::string(kCounters[kLinkDowns].name);
    case EventKind::member_down: return EthernetCounter{kMemberLinkDowns, {}, topic.counter}.name();
    case EventKind::gid_moved: return std::string(kGidMoves);
    case EventKind::errors:
    case EventKind::congestion: return topic.counter;
    default: return {};
  }
}

// What was counted between two readings of an interface is dated by the second, as a sample's counts are. If
// the window ends before that, the count stays in doubt.
Time start_for_judge(const Occurrence& rise, const std::string& counter, Time end) {
  const bool is_one_reading = !rise.unwatched && rise.last - rise.first <= 2 * kEthernetPeriod;
  const bool is_of_ethernet =
      !find_counter(counter) && measure_named(counter).measure_class != MeasureClass::retransmission;
  return is_one_reading && rise.last <= end && is_of_ethernet && !is_share_of_time(counter) ? rise.last
                                                                                            : rise.first;
}

// The judge is given all times by the clock as it is set now, so that they stay in order.
EndFacts counts_of(const History& history, PortWindow window) {
  const auto [start, end, now] = window;
  // Rounding to milliseconds must not move a count out of the window, or into it.
  const auto wall_of = [&window](Time time) {
    const WallTime wall = window.now.wall_of(time);
    if (time > window.end) return std::max(wall, window.now.wall_of(window.end) + 1ms);
    return time > window.start ? std::max(wall, window.now.wall_of(window.start) + 1ms) : wall;
  };
  EndFacts facts;
  for (const auto& [topic, series] : history.series) {
    const std::string name = counter_of(topic);
    if (name.empty()) continue;
    CounterFacts& counter = facts.find_or_add(name);
    for (const Occurrence& rise : ending_after(series, start - 1h)) {
      // Of a merged entry that outlasts the window, any share may lie inside it.
      if (rise.first <= end)
        counter.rises.push_back({wall_of(start_for_judge(rise, name, end)), wall_of(rise.last), rise.count,
                                 rise.unwatched || rise.last > end});
    }
  }
  return facts;
}

void add_condition(LinkFacts& link, const HostPort& port, const Condition& condition, Instant now) {
  if (!condition.has_state(LinkState::missing)) {
    for (const std::string& name : *condition.saturated) link.near.find_or_add(name).is_saturated = true;
  }
  if (!condition.link) return;
  link.state = condition.link->state;
  link.rate = condition.link->rate;
  if (condition.state_since) link.state_since = now.wall_of(*condition.state_since);
  // Every InfiniBand adapter has four lanes. Ethernet has one at many speeds.
  if (!port.label.is_roce && !condition.expected->is_accepted) link.enabled_lanes = 4;
  if (const auto& best = condition.expected->rate)
    link.expected.push_back(ExpectedRate::of(ExpectedRate::Source::earlier, *best));
}

bool rests_on_memory(const Finding& finding, const Condition& condition) {
  if (finding.kind == "rate"_kind)
    return finding.expected && finding.expected->source == ExpectedRate::Source::earlier;
  return condition.expected->active &&
         (finding.state == LinkState::missing || finding.state == LinkState::down);
}

// What the history says of the last event behind a finding, such as why the link went down.
std::string detail_for(const Finding& finding, const History& history, Time end) {
  const std::string_view counter =
      finding.state == LinkState::down ? kCounters[kLinkDowns].name : std::string_view(finding.counter);
  for (const auto& [topic, series] : history.series) {
    if (counter.empty() || counter_of(topic) != counter) continue;
    const auto later = std::ranges::upper_bound(series, end, {}, &Occurrence::first);
    if (later != series.begin()) return std::prev(later)->detail;
  }
  return {};
}

Finding unreadable(std::string what) { return {.kind = "unreadable"_kind, .detail = std::move(what)}; }

std::vector<Finding> unreadable_parts(const Condition& condition, const Limits& limits, bool needs_counters) {
  std::vector<Finding> findings;
  const bool is_active = condition.has_state(LinkState::active);
  if (!condition.link) {
    findings.push_back(unreadable("the link's state"));
  } else if (is_active && !condition.link->rate && limits.expect_gbps > 0) {
    findings.push_back(unreadable("the link's rate"));
  }
  if (!needs_counters || condition.has_state(LinkState::missing) || condition.adapter->lacks_verbs)
    return findings;
  if (!condition.shows_errors) {
    findings.push_back(unreadable(""));
  } else if (!condition.unreadable->empty()) {
    findings.push_back({.kind = "unreadable"_kind, .counter = *condition.unreadable->begin()});
  }
  return findings;
}

}  // namespace

Limits Limits::overridden_by(const Limits& other) const {
  Limits limits = other;
  if (other.expect_gbps == 0) limits.expect_gbps = expect_gbps;
  limits.thresholds.insert(thresholds.begin(), thresholds.end());
  return limits;
}

bool HostPort::is_rail(const Condition& condition) const {
  const Expected& expected = *condition.expected;
  // A management port can often do RoCE too.
  if (label.is_roce && !is_named && !expected.carries_rdma) return false;
  if (condition.adapter->excuse != Excuse::none) return false;
  const bool has_a_cable = condition.has_state(LinkState::init) || condition.has_state(LinkState::armed);
  // A port whose state cannot be read may well be active.
  return expected.active || !condition.link || (has_a_cable && !expected.accepts_init);
}

std::vector<Finding> judge_host_port(const HostPort& port, const Limits& limits, PortWindow window,
                                     const Condition* condition, double sibling_gbps) {
  const Instant now = window.now;
  LinkFacts link{.window = {now.wall_of(window.start), now.wall_of(window.end)},
                 .expected = {{ExpectedRate::Source::configured, limits.expect_gbps}},
                 .near = counts_of(port.history, window)};
  if (window.end > window.start) link.window.until = std::max(link.window.until, link.window.since + 1ms);
  if (condition != nullptr) {
    add_condition(link, port, *condition, now);
    if (!condition->expected->is_accepted)
      link.expected.push_back({ExpectedRate::Source::siblings, sibling_gbps});
  }
  std::vector<Finding> findings = judge_link(link, limits.thresholds);
  const History& history = port.history;
  const bool is_present = condition != nullptr && condition == &history.conditions.back();
  for (Finding& finding : findings) {
    if (finding.time) finding.time = history.clock.reading_at(now.time + (*finding.time - now.wall), now);
    finding.is_remembered = condition != nullptr && rests_on_memory(finding, *condition);
    finding.detail = is_present && finding.state == LinkState::down
                         ? history.ethernet.down_reason
                         : detail_for(finding, history, window.end);
  }
  if (condition != nullptr) {
    std::ranges::move(judge_adapter(*condition, is_present ? history.ethernet : EthernetReading()),
                      std::back_inserter(findings));
    std::ranges::move(unreadable_parts(*condition, limits, window.start < window.end),
                      std::back_inserter(findings));
  }
  std::ranges::stable_sort(findings, is_worse);
  return findings;
}

std::optional<Finding> unwatched_part(const History& history, PortWindow window) {
  if (window.start >= window.end) return std::nullopt;
  const auto about = [&](Time time, std::optional<Millis> span, std::string text) {
    return Finding{.kind = "no_history"_kind,
                   .span = span,
                   .time = history.clock.reading_at(time, window.now),
                   .detail = std::move(text)};
  };
  const auto gap = [&](const Occurrence& lost, std::string_view cause) {
    const auto span = std::chrono::floor<Millis>(lost.last - lost.first);
    return about(lost.first - 1ns, span, fmt::format("has a gap of {} ({})", span_text(span), cause));
  };
  const auto lost = ending_after(history.series_of({EventKind::lost}), window.start);
  if (!lost.empty() && lost.front().first <= window.end) return gap(lost.front(), lost.front().detail);
  const auto reboots = ending_after(history.series_of({EventKind::rebooted}), window.start);
  if (!reboots.empty() && reboots.front().first <= window.start && reboots.front().last > window.end)
    return gap(reboots.front(), "reboot");
  if (window.start < history.began)
    return about(history.began, std::nullopt, "has no fault, but is known only");
  return std::nullopt;
}

}  // namespace pmad
