// A fabric's past, in memory or in a record. Apart from its faults and the findings of the subnet and of
// listed hosts, it holds facts and no verdicts.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "judge/measurements.hpp"
#include "model/expectations.hpp"
#include "model/fault.hpp"
#include "model/listed_hosts.hpp"
#include "model/snapshot.hpp"
#include "model/subnet_finding.hpp"

namespace pmad {

// The round at `when.until` saw it first, and the round at `when.since` did not.
template <typename Value>
struct Dated {
  Period when;
  Value value;
};

// Oldest first. Each value holds until the next.
template <typename Value>
using Changes = std::vector<Dated<Value>>;

// The last value that had been seen by `time`. Null if there is none.
template <typename Value>
const Value* value_at(const Changes<Value>& changes, WallTime time) {
  const auto next =
      std::ranges::upper_bound(changes, time, {}, [](const auto& change) { return change.when.until; });
  return next == changes.begin() ? nullptr : &std::prev(next)->value;
}

// Those that may have held in some part of the period.
template <typename Value>
std::span<const Dated<Value>> held_in(const Changes<Value>& changes, Period period) {
  auto first =
      std::ranges::upper_bound(changes, period.since, {}, [](const auto& one) { return one.when.until; });
  if (first != changes.begin()) --first;
  return {first, std::find_if(first, changes.end(),
                              [&](const auto& one) { return one.when.since >= period.until; })};
}

// What a round says of a port, apart from its counts. All is empty for a port that is no longer known.
struct SeenLink {
  LinkState state = LinkState::missing;  // `missing` if it is not known
  std::optional<LinkRate> rate;
  uint8_t enabled_lanes = 0;  // the most that both ends allow, if the link has fewer
  Lid lid{};
  bool is_reached = false;  // by discovery, or it is in the list of hosts
  Unexplored unexplored = Unexplored::no;
  bool is_read = false;
  bool counts_link_downs = false;  // since the round before
  bool is_fec_saturated = false;
  CounterSet saturated;
  std::optional<PortRef> peer;  // a dead link keeps its peer
  std::vector<ExpectedRate> expected;

  bool is_up() const { return state > LinkState::down; }
  // It is known not to be active.
  bool is_away() const { return state != LinkState::active && state != LinkState::missing; }
  // Discovery went through its cable.
  bool is_live() const { return is_reached && is_up() && unexplored == Unexplored::no; }
  bool operator==(const SeenLink&) const = default;
};

// The cable or transceiver in a port.
struct ModuleStatus {
  std::string serial;  // other people's text; empty if the port holds nothing
  std::vector<Measurement> measurements;

  std::optional<double> raw_ber() const;
};

struct PortTimeline {
  Changes<SeenLink> links;
  Changes<ModuleStatus> modules;
  std::vector<Period> restarts;  // in which its counters began again from zero
  WallTime forgotten;            // the last round before an operator had its cable forgotten

  // What the last round before that time saw.
  const SeenLink& link_at(WallTime time) const;
  // What the round saw that read the port's counters at that time.
  const SeenLink& link_read_at(WallTime time) const;
};

struct SubnetStatus {
  std::optional<PortRef> manager;
  uint8_t lmc = 0;
  bool operator==(const SubnetStatus&) const = default;
};

struct Congestion {
  PortRef port;
  Period when;
  // Of the time spent waiting in the worst round, where the length of a tick is known.
  std::optional<double> share;
};

using PortCounts = std::map<PortRef, EndFacts>;

// What changes seldom.
struct TimelineFacts {
  std::map<Guid, Changes<NodePtr>> nodes;
  std::map<PortRef, PortTimeline> ports;
  Changes<SubnetStatus> subnet;
  // These are kept because following the routes of every past round again would take too long.
  Changes<SubnetFindings> subnet_findings;
  ListedHosts listed;                  // only a recorder follows them
  std::vector<WallTime> plan_changes;  // in order
  std::vector<Period> watched;         // oldest first, and empty only before the first round
  Millis longest_gap{};                // a longer time between two rounds was not watched
  Comments comments;
  // These are kept because a fault stays open after the facts that showed it are out of the
  // window.
  Faults faults;
  int64_t last_fault_id = 0;
  Coverage coverage;
};

// What is large is given on demand.
class Timeline : public TimelineFacts {
 public:
  virtual ~Timeline() = default;

  // The rises that overlap the period: of these ports, or of all if none is given.
  virtual PortCounts counts(Period period, const std::vector<PortRef>& only) = 0;
  virtual std::vector<Congestion> congestion(Period period) = 0;
  // Those that overlap the period or last, and perhaps more.
  virtual HostFindings host_findings(Period period) = 0;
  // The LIDs that some switch began to forward by another port, in each round in which a table changed.
  virtual Changes<std::vector<Lid>> reroutes(Period period) = 0;
  // Valid until the next call, which is quickest if its time is no earlier.
  virtual const Routes& routes_at(WallTime time) = 0;
  // Never null.
  virtual ExpectationsPtr plan_at(WallTime time) = 0;

  WallTime first_round() const { return watched.front().since; }
  WallTime last_round() const { return watched.back().until; }
  // The time of the last round if rounds are still coming, and else `now`.
  WallTime present(WallTime now) const {
    return std::chrono::abs(now - last_round()) <= longest_gap ? last_round() : now;
  }
  // The parts of a period that were not watched.
  std::vector<Period> gaps_in(Period period) const;
  Millis time_watched(Period period) const;

  // Empty for a port that has never been seen.
  const PortTimeline& past_of(const PortRef& port) const;

  // These give what the last round before that time saw.
  const SeenLink& link_at(const PortRef& port, WallTime time) const { return past_of(port).link_at(time); }
  // An adapter that its host has yet to name gets the name that it was given next.
  PortRef port_at(const PortRef& port, WallTime time) const;
  // It has no counters and no routes.
  FabricSnapshot snapshot_at(WallTime time) const;

  // The map's names then hold for all times.
  void name_nodes(const NodeNames& names);

  // The rounds that are in memory as a whole. Each may be null.
  SnapshotPtr latest;
  SnapshotPtr previous;
  SnapshotPtr baseline;
  Period latest_round;  // from the round before it
};

}  // namespace pmad
