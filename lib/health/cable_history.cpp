#include "health/cable_history.hpp"

#include <algorithm>
#include <functional>

#include "health/serial_history.hpp"
#include "topology/host_ranges.hpp"

namespace pmad {
namespace {

const std::vector<CounterFacts>& counters_of(const RecordedCounts& counts, PortKey port) {
  static const std::vector<CounterFacts> kNone;
  const auto found = counts.find(port);
  return found != counts.end() ? found->second : kNone;
}

// A counter's rises follow each other, so both their starts and their ends are in order.
std::span<const Rise> rises_overlapping(const CounterFacts& counter, Period period) {
  const auto first = std::ranges::upper_bound(counter.rises, period.since, {}, &Rise::last);
  return {first, std::ranges::upper_bound(first, counter.rises.end(), period.until, {}, &Rise::first)};
}

bool is_about_the_same(const Finding& a, const Finding& b) {
  return a.kind == b.kind && a.counter == b.counter && (a.side == b.side || a.kind == FindingKind::link_down);
}

// A finding replaces an earlier one about the same thing.
void merge_findings(std::vector<Finding>& into, const std::vector<Finding>& findings) {
  for (const Finding& finding : findings) {
    std::erase_if(into, [&](const Finding& other) { return is_about_the_same(finding, other); });
    into.push_back(finding);
  }
}

std::vector<Finding> faults_among(std::vector<Finding> findings) {
  std::erase_if(findings, std::not_fn(&Finding::is_fault));
  return findings;
}

Period period_of(const Rise& rise) { return {rise.first - 1ms, rise.last}; }
Period hull_of(Period a, Period b) { return {std::min(a.since, b.since), std::max(a.until, b.until)}; }

// The parts are in order.
std::vector<Incident> joined_within(const std::vector<Incident>& parts, Millis quiet) {
  std::vector<Incident> joined;
  for (const Incident& part : parts) {
    if (joined.empty() || part.when.since > joined.back().when.until + quiet) joined.push_back({part.when});
    Incident& incident = joined.back();
    incident.when = hull_of(incident.when, part.when);
    incident.lasts |= part.lasts;
    merge_findings(incident.findings, part.findings);
  }
  return joined;
}

RecordedCable oriented(const RecordedFabric& fabric, RecordedCable cable, WallTime time) {
  const Guid near = cable.near.first;
  const Guid far = cable.far.first;
  const bool is_reversed = fabric.is_switch(near) != fabric.is_switch(far)
                               ? fabric.is_switch(near)
                               : natural_less(fabric.name_of(far, time), fabric.name_of(near, time));
  if (is_reversed) std::swap(cable.near, cable.far);
  return cable;
}

}  // namespace

std::vector<RecordedCable> cables_in(const RecordedFabric& fabric, Period period) {
  std::vector<RecordedCable> cables;
  for (const auto& [key, port] : fabric.ports) {
    for (auto first = port.changes.begin(); first != port.changes.end();) {
      const std::optional<PortKey> peer = first->value.peer;
      const auto next = std::find_if(first, port.changes.end(),
                                     [&](const auto& change) { return change.value.peer != peer; });
      const Period cabled{first->when.since, next != port.changes.end() ? next->when.since : WallTime::max()};
      if (peer && (key < *peer || fabric.ports.at(*peer).changes.empty()) && overlap(cabled, period))
        cables.push_back(oriented(fabric, {key, *peer, cabled}, period.until));
      first = next;
    }
  }
  return cables;
}

CableHistory::CableHistory(const RecordedFabric& fabric, const RecordedCable& cable,
                           const RecordedCounts& counts, const Thresholds& thresholds)
    : cable_(cable),
      thresholds_(thresholds),
      record_end_(fabric.watched.back().until),
      ends_{End{fabric.ports.at(cable.near), counters_of(counts, cable.near),
                fabric.is_switch(cable.near.first)},
            End{fabric.ports.at(cable.far), counters_of(counts, cable.far),
                fabric.is_switch(cable.far.first)}} {}

Period CableHistory::clipped(Period period) const {
  return {std::max(period.since, cable_.cabled.since), std::min(period.until, cable_.cabled.until)};
}

EndFacts CableHistory::facts_of(const End& end, Period period) {
  const RecordedLink* status = value_at(end.port.changes, period.until);
  const CounterSet saturated = status != nullptr ? status->saturated : CounterSet();
  EndFacts facts;
  for (const CounterFacts& counter : end.counters) {
    const auto rises = rises_overlapping(counter, around(period));
    if (!rises.empty()) facts.counters.push_back({counter.name, {rises.begin(), rises.end()}});
  }
  for (const auto& counter : kCounters) {
    if (saturated[counter.id]) facts.find_or_add(counter.name).is_saturated = true;
  }
  std::ranges::copy_if(end.port.restarts, std::back_inserter(facts.restarts),
                       [&](Period restart) { return overlap(restart, around(period)); });
  // An end that was read again later has said what it counted meanwhile.
  const bool is_read = (status != nullptr && status->is_read) ||
                       std::ranges::any_of(end.port.changes, [&](const auto& change) {
                         return change.value.is_read && change.when.until >= period.until;
                       });
  facts.counts_link_downs = is_read && !saturated[kLinkDowns];
  return facts;
}

std::vector<Finding> CableHistory::judge_counts(Period period) const {
  return judge_link({.window = period, .near = facts_of(ends_[0], period), .far = facts_of(ends_[1], period)},
                    thresholds_);
}

// Each with the time in which it may have held.
std::vector<Dated<const RecordedLink*>> CableHistory::statuses(const End& end, Period period) const {
  std::vector<Dated<const RecordedLink*>> found;
  const auto& changes = end.port.changes;
  auto change =
      std::ranges::upper_bound(changes, period.since, {}, [](const auto& one) { return one.when.until; });
  if (change != changes.begin()) --change;
  for (; change != changes.end() && change->when.since < period.until; ++change) {
    const Period held{change->when.since,
                      change + 1 != changes.end() ? (change + 1)->when.until : record_end_};
    const bool is_this_cable = change->value.peer == cable_.near || change->value.peer == cable_.far;
    if (is_this_cable && held.until > period.since) found.push_back({held, &change->value});
  }
  return found;
}

bool CableHistory::host_restarted_in(Period period) const {
  return std::ranges::any_of(ends_, [&](const End& end) {
    return !end.is_switch &&
           std::ranges::any_of(end.port.restarts, [&](Period restart) { return overlap(restart, period); });
  });
}

std::vector<Incident> CableHistory::judge_states(Period period) const {
  std::vector<Incident> found;
  for (const End& end : ends_) {
    for (const auto& [held, status] : statuses(end, period)) {
      const bool is_active = status->state == LinkState::active;
      if (status->state == LinkState::missing || (!is_active && host_restarted_in(held))) continue;
      std::vector<Finding> findings = judge_link({.window = held,
                                                  .state = status->state,
                                                  .rate = status->rate,
                                                  .expected = status->expected,
                                                  .enabled_lanes = status->enabled_lanes,
                                                  .far = EndFacts{}},
                                                 thresholds_);
      if (!findings.empty())
        found.push_back({held, std::move(findings), status == &end.port.changes.back().value});
    }
  }
  return found;
}

// Each rise is judged in its own round, so a fault is dated by the counter that made it.
std::vector<Incident> CableHistory::judge_rises(Period period) const {
  std::vector<std::tuple<Side, std::string_view, Period>> rounds;
  Period all = period;
  for (const Side side : {Side::near, Side::far}) {
    for (const CounterFacts& counter : ends_[raw(side)].counters) {
      for (const Rise& rise : rises_overlapping(counter, period)) {
        rounds.emplace_back(side, counter.name, period_of(rise));
        all = hull_of(all, period_of(rise));
      }
    }
  }
  if (rounds.empty()) return {};
  std::vector<Incident> found;
  for (const Finding& fault : faults_among(judge_counts(all))) {
    const auto repeated_in = [&](Period when) {
      std::vector<Finding> findings = faults_among(judge_counts(when));
      std::erase_if(findings, [&](const Finding& other) { return !is_about_the_same(fault, other); });
      return findings;
    };
    std::vector<Incident> parts;
    for (const auto& [side, counter, when] : rounds) {
      if (side != fault.side || counter != fault.counter) continue;
      if (auto findings = repeated_in(when); !findings.empty()) parts.push_back({when, std::move(findings)});
    }
    for (Incident& incident : joined_within(parts, kLookBack)) {
      merge_findings(incident.findings, repeated_in(incident.when));
      found.push_back(std::move(incident));
    }
    // A threshold can be passed by the sum of the period, and by no single round.
    if (!parts.empty() || !thresholds_.contains(fault.counter)) continue;
    if (auto findings = repeated_in(period); !findings.empty())
      found.push_back({period, std::move(findings)});
  }
  return found;
}

std::vector<Incident> CableHistory::incidents(Period period) const {
  std::vector<Incident> parts = judge_rises(clipped(period));
  for (Incident& part : judge_states(clipped(period))) {
    part.findings = faults_among(std::move(part.findings));
    if (!part.findings.empty()) parts.push_back(std::move(part));
  }
  for (const Side side : {Side::near, Side::far})
    std::ranges::move(physical_incidents(ends_[raw(side)].port, side, clipped(period), record_end_),
                      std::back_inserter(parts));
  std::ranges::stable_sort(parts, {}, [](const Incident& part) { return part.when.since; });
  std::vector<Incident> joined = joined_within(parts, kLookBack);
  for (Incident& incident : joined) std::ranges::stable_sort(incident.findings, is_worse);
  return joined;
}

std::vector<Finding> CableHistory::remarks(Period period) const {
  std::vector<Finding> findings = judge_counts(clipped(period));
  for (const Incident& part : judge_states(clipped(period))) merge_findings(findings, part.findings);
  // A fault in a round that straddles an end of the period is an incident, and no doubt.
  std::erase_if(findings, [](const Finding& finding) {
    const bool straddles = finding.severity == Severity::unknown &&
                           finding.dating == Dating::perhaps_earlier &&
                           (finding.kind != FindingKind::link_down || finding.at_both_ends);
    return finding.is_fault() || straddles;
  });
  return findings;
}

bool CableHistory::has_gap(Period period) const {
  return std::ranges::any_of(ends_, [&](const End& end) {
    return std::ranges::any_of(statuses(end, clipped(period)), [&](const Dated<const RecordedLink*>& status) {
      return !status.value->is_read && status.value->state != LinkState::down &&
             (end.is_switch || !host_restarted_in(status.when));
    });
  });
}

}  // namespace pmad
