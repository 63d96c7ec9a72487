#include "model/live_timeline.hpp"

#include <algorithm>
#include <memory>
#include <optional>
#include <set>
#include <tuple>
#include <utility>

#include "model/congestion.hpp"
#include "model/like_links.hpp"
#include "model/module_changes.hpp"
#include "model/watched_time.hpp"

namespace pmad {
namespace {

// The judge looks this far back from the start of a window.
constexpr Millis kHourlyLimits = 1h;

// Keeps the value that held at `start`.
template <typename Value>
void drop_changes_before(Changes<Value>& changes, WallTime start) {
  const auto next =
      std::ranges::upper_bound(changes, start, {}, [](const auto& one) { return one.when.until; });
  if (next != changes.begin()) changes.erase(changes.begin(), std::prev(next));
}

template <typename Value>
void note_change(Changes<Value>& changes, Period round, Value value) {
  if (changes.empty() || changes.back().value != value) changes.push_back({round, std::move(value)});
}

// A planned rate replaces every other expectation of a link's rate.
void expect_rates(SeenLink& status, const Port& port, const Port* far, const LikeLinks& like_links,
                  const Expectations& plan, std::optional<LinkRate> best) {
  const LinkRate rate = status.rate.value_or(kFastestLink);
  if (const auto enabled = enabled_rate(port, far); enabled && enabled->lanes > rate.lanes)
    status.enabled_lanes = enabled->lanes;
  if (const auto expected = like_links.expected_of(port, far); expected && expected->gbps > rate.gbps())
    status.expected.push_back(*expected);
  if (best && best != status.rate)
    status.expected.push_back(ExpectedRate::of(ExpectedRate::Source::earlier, *best));
  const ExpectedCable* cable = plan.cable_between(port.self, port.peer);
  if (cable == nullptr || !cable->rate) return;
  // A link that is faster than planned can still have become slower.
  if (cable->rate->gbps < rate.gbps()) {
    std::erase_if(status.expected,
                  [](const ExpectedRate& one) { return one.source != ExpectedRate::Source::earlier; });
    return;
  }
  // A planned rate that is met is stored only if it overrides a finding that the link would otherwise get.
  if (cable->rate->gbps > rate.gbps() || !status.expected.empty() ||
      has_lost_lanes(rate, status.enabled_lanes))
    status.expected = {*cable->rate};
  if (cable->rate->gbps == rate.gbps()) status.enabled_lanes = 0;
}

SeenLink link_status_of(const Port& port) {
  return {.state = port.link ? LinkState{raw(port.link->state)} : LinkState::missing,
          .rate = port.link ? port.link->rate : std::nullopt,
          .lid = port.lid,
          .is_reached = port.discovered || port.self.node->is_listed(),
          .unexplored = port.unexplored,
          .peer = port.peer};
}

bool has_saturated_fec(const Port& port) {
  return std::ranges::any_of(port.details, [](const Detail& detail) {
    return detail.info->counts_uncorrectable_blocks && detail.value == detail.info->field.max();
  });
}

}  // namespace

void LiveTimeline::add_baseline(SnapshotPtr snapshot, WallTime otherwise) {
  baseline = std::move(snapshot);
  add_ports(baseline,
            add_time(baseline->has_time ? std::min(baseline->taken.wall, otherwise) : otherwise, true));
  for (auto& [port, counted] : counting) counted.counts = {};
}

RoundDate LiveTimeline::add(SnapshotPtr snapshot, const ExpectationsPtr& plan) {
  const bool is_stored = stored_until != WallTime::max() && stored_until != WallTime();
  const RoundDate date = clock_.date(snapshot->taken, *this, is_stored);
  correct(date.correction);
  if (is_stored && (date.correction.doubted || date.correction.redating.by != 0ms))
    unstored_corrections.push_back(date.correction);
  const Period round = add_time(date.time, date.is_steady() && snapshot->why_not_discovered.empty());
  if (plan && !plan->has_same_cables(*plan_at(round.until))) {
    plan_changes.push_back(round.until);
    plans.push_back(plan);
  } else if (plan && !plans.empty()) {
    plans.back() = plan;  // its rates may differ
  }
  latest_round = round;
  previous = std::exchange(latest, std::move(snapshot));
  congested.clear();
  add_ports(latest, round);
  if (std::vector<Lid> lids = previous ? rerouted_lids(previous->routes, latest->routes) : std::vector<Lid>();
      !lids.empty())
    rerouted.push_back({round, std::move(lids)});

  // A round that could not ask says nothing about the manager.
  SubnetStatus settings{subnet.empty() ? std::nullopt : subnet.back().value.manager, latest->routes.lmc};
  const auto manager = std::ranges::find_if(
      latest->ports, [&](const Port& port) { return port.discovered && port.lid == latest->manager; });
  if (is_unicast(latest->manager) && manager != latest->ports.end()) settings.manager = manager->self;
  note_change(subnet, round, settings);
  return date;
}

void LiveTimeline::correct(const ClockCorrection& correction) {
  if (const Redating& redated = correction.redating; redated.by != 0ms) {
    const auto redate = [&](auto& times) { std::ranges::transform(times, times.begin(), redated); };
    const auto redate_changes = [&](auto& changes) {
      for (auto& change : changes) change.when = redated(change.when);
    };
    for (auto& [guid, changes] : nodes) redate_changes(changes);
    for (auto& [ref, past] : ports) {
      redate_changes(past.links);
      redate_changes(past.modules);
      redate(past.restarts);
      past.forgotten = redated(past.forgotten);
    }
    for (auto& [ref, counted] : counting) counted.redate(redated);
    for (auto& [key, fault] : faults) fault.redate(redated);
    for (auto& [entry, host] : listed) host.heard = redated(host.heard);
    for (auto& [entry, findings] : of_hosts) {
      for (auto& [finding, changed] : findings) {
        finding.period = redated(finding.period.value_or(Period{}));
        changed = redated(changed);
      }
    }
    redate_changes(subnet);
    redate_changes(subnet_findings);
    redate_changes(rerouted);
    redate(plan_changes);
    redate(watched);
    stored_until = redated(stored_until);
  }
  if (correction.doubted) unwatch(watched, *correction.doubted);
}

Period LiveTimeline::add_time(WallTime time, bool is_watched) {
  const WallTime before = watched.empty() ? time - 1ms : last_round();
  const Period round{before, time};
  if (watched.empty() || !is_watched || round.length() > longest_gap)
    watched.push_back({round.until, round.until});
  watched.back().until = round.until;
  return round;
}

void LiveTimeline::add_node(const NodePtr& node, Period round) {
  if (!node->has_guid()) return;
  Changes<NodePtr>& changes = nodes[node->guid];
  const auto facts = [](const Node& of) {
    return std::tie(of.name, of.role, of.aliases, of.device_id, of.vendor_id);
  };
  // An adapter keeps its name while its host boots.
  if (changes.empty() || (changes.back().when != round && facts(*changes.back().value) != facts(*node) &&
                          !is_unnamed_adapter(*node)))
    changes.push_back({round, node});
}

bool LiveTimeline::add_reading(const SnapshotPtr& snapshot, const Port& port, const Port* far, Period round,
                               PortTimeline& past, PortCounting& counted) {
  const WallTime before = counted.reading ? counted.read_at : round.since;
  const WallTime time = std::clamp(Instant{snapshot->taken.time, round.until}.wall_of(port.counters.read_at),
                                   round.since + 1ms, round.until);
  Traffic traffic = Traffic::went_on;
  if (counted.reading)
    traffic = check_traffic(*counted.reading, counted.far, port, far, past.link_at(round.since).is_away());
  counted.far = FarCounts::of(far);
  const PortCounting::Outcome outcome = counted.add(snapshot, port, time, stored_until);
  if (outcome != PortCounting::Outcome::continued) traffic = Traffic::went_on;
  if (outcome == PortCounting::Outcome::restarted || traffic == Traffic::began_again)
    past.restarts.push_back({before, round.until});
  if (const auto change = change_since(previous, port); change && is_congested(port, *change))
    congested.push_back({port.self, round, share_waiting(port, *change)});
  return outcome != PortCounting::Outcome::other_agent && traffic != Traffic::cannot_tell &&
         port.counters.present[kLinkDowns] && !port.counters.saturated[kLinkDowns];
}

void LiveTimeline::add_ports(const SnapshotPtr& snapshot, Period round) {
  const Ports& seen = snapshot->ports;
  const PortList far_ends = far_ends_of(seen);
  const LikeLinks like_links(seen, far_ends, [&](const PortRef& port) {
    const auto counted = counting.find(port);
    return counted != counting.end() ? counted->second.best_rate : std::nullopt;
  });
  const UsualRawRates raw_rates(seen);
  const ExpectationsPtr plan = plan_at(round.until);
  const Node* last_node = nullptr;
  for (size_t index = 0; const Port& port : seen) {
    const Port* far = far_ends[index++];
    if (std::exchange(last_node, port.self.node.get()) != port.self.node.get())
      add_node(port.self.node, round);
    if (port.peer && !port.is_up()) add_node(port.peer->node, round);
    PortTimeline& past = ports.try_emplace(ports.end(), port.self)->second;
    PortCounting& counted = counting.try_emplace(counting.end(), port.self)->second;
    counted.note_rate(port);
    SeenLink status = link_status_of(port);
    if (status.rate) expect_rates(status, port, far, like_links, *plan, counted.best_rate);
    // Without discovery, links are as they were last seen.
    if (!snapshot->why_not_discovered.empty() && !port.link && !past.links.empty())
      status = past.links.back().value;
    status.is_read = port.error.empty();
    status.counts_link_downs = status.is_read && add_reading(snapshot, port, far, round, past, counted);
    status.saturated = port.counters.saturated & kErrorsAndWait;
    status.is_fec_saturated = has_saturated_fec(port) && port.blocks_counter() != kResentBlocks;
    note_change(past.links, round, std::move(status));
    if (!port.phy || port.phy->is_ticket || port.phy == counted.phy) continue;
    if (snapshot != baseline)
      add_module_reading(past.modules, *port.phy, counted.phy.get(), raw_rates.of(*port.phy), round);
    counted.phy = port.phy;
  }
  if (round.until != first_round()) note_absent_ports(seen, round);
}

void LiveTimeline::note_absent_ports(const Ports& seen, Period round) {
  for (auto& [ref, past] : ports) {
    if (!past.links.empty() && find_port(seen, ref) == nullptr) note_change(past.links, round, SeenLink{});
  }
  // A reading that stays must not keep the whole of its snapshot alive.
  for (auto& [ref, counted] : counting) {
    if (counted.reading && counted.read_at <= round.since && counted.reading.use_count() > 1)
      counted.reading = std::make_shared<PortReading>(*counted.reading);
  }
}

void LiveTimeline::drop_before(WallTime start) {
  // A round that ends in the window may have begun where watching stopped.
  WallTime first_needed = start;
  for (const Period& stretch : watched) {
    if (stretch.since < start && stretch.length() > 0ms) first_needed = std::min(start, stretch.until);
  }
  const WallTime time = std::min(first_needed - kHourlyLimits, stored_until);
  for (auto& [ref, counted] : counting) {
    for (CounterFacts& counter : counted.counts.counters) {
      std::erase_if(counter.rises, [&](const Rise& rise) { return rise.last < time; });
      if (counted.followed_since < start) counter.undated = 0;
    }
  }
  for (auto& [ref, past] : ports) {
    std::erase_if(past.restarts, [&](Period restart) { return restart.until < time; });
    drop_changes_before(past.links, time);
    drop_changes_before(past.modules, time);
  }
  for (auto& [guid, changes] : nodes) drop_changes_before(changes, time);
  for (auto& [entry, findings] : of_hosts)
    std::erase_if(findings, [&](const HostFinding& one) { return !one.finding.lasts && one.changed < time; });
  drop_changes_before(subnet, time);
  drop_changes_before(subnet_findings, time);
  drop_changes_before(rerouted, time);
  for (; plans.size() > 1 && plan_changes[1] <= time; plans.erase(plans.begin()))
    plan_changes.erase(plan_changes.begin());
  join_before(watched, time);
  std::erase_if(faults, [&](const auto& entry) {
    const auto& closed = entry.second.life.closed;
    return closed && closed->time < time - kRecurrenceWindow;
  });
}

void LiveTimeline::forget_cables(const std::vector<PortRef>& ends, Ports& next) {
  if (ends.empty() || watched.empty()) return;
  const std::set<PortRef> named(ends.begin(), ends.end());
  const auto is_named = [&](const Port& port) {
    return named.contains(port.self) || (port.peer && named.contains(*port.peer));
  };
  for (const Port& port : next) {
    if (!is_named(port)) continue;
    ports[port.self].forgotten = last_round();
    PortCounting& counted = counting[port.self];
    counted.best_rate.reset();
    counted.counts = {};
  }
  std::erase_if(next, [&](const Port& port) { return is_named(port) && !port.discovered; });
  std::set<Guid> remaining;
  for (Port& port : next) {
    if (is_named(port) && (!port.is_up() || port.is_unexplored())) port.peer.reset();
    if (port.peer) remaining.insert(port.self.node->guid);
  }
  std::erase_if(
      next, [&](const Port& port) { return !port.discovered && !remaining.contains(port.self.node->guid); });
}

PortCounts LiveTimeline::counts(Period period, const std::vector<PortRef>& only) {
  PortCounts found;
  const std::set<PortRef> wanted(only.begin(), only.end());
  for (const auto& [ref, counted] : counting) {
    if (counted.counts.counters.empty() || (!only.empty() && !wanted.contains(ref))) continue;
    for (CounterFacts& counter : found.try_emplace(found.end(), ref, counted.counts)->second.counters)
      std::erase_if(counter.rises, [&](const Rise& rise) { return !rise.overlaps(period); });
  }
  return found;
}

ExpectationsPtr LiveTimeline::plan_at(WallTime time) {
  const auto count = std::ranges::upper_bound(plan_changes, time) - plan_changes.begin();
  return count > 0 ? plans[count - 1] : std::make_shared<Expectations>();
}

}  // namespace pmad
