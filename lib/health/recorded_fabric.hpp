// A fabric's past, as a record holds it.
#pragma once

#include <algorithm>

#include "health/judge.hpp"
#include "health/recorded_module.hpp"
#include "history/fabric_history.hpp"
#include "topology/routes.hpp"

namespace pmad {

// What a round says of a port, apart from its counts.
struct RecordedLink {
  LinkState state = LinkState::missing;  // `missing` if discovery did not reach it
  std::optional<PortKey> peer;           // a dead link keeps its peer
  std::optional<LinkRate> rate;
  uint8_t enabled_lanes = 0;
  std::vector<ExpectedRate> expected;
  Lid lid{};
  bool is_read = false;
  CounterSet saturated;

  bool operator==(const RecordedLink&) const = default;
};

// One for each port of a round, which the history includes.
std::vector<RecordedLink> link_statuses(const Ports& ports, const FabricHistory& history);

// The round at `when.until` saw it first, and the round at `when.since` did not.
template <typename Value>
struct Dated {
  Period when;
  Value value;
};

// The last entry that had been seen by `time`. Null if there is none.
template <typename Value>
const Value* value_at(const std::vector<Dated<Value>>& changes, WallTime time) {
  const auto next =
      std::ranges::upper_bound(changes, time, {}, [](const auto& change) { return change.when.until; });
  return next == changes.begin() ? nullptr : &std::prev(next)->value;
}

inline bool overlap(Period a, Period b) { return a.since < b.until && b.since < a.until; }

struct RecordedPort {
  std::vector<Dated<RecordedLink>> changes;
  std::vector<Period> restarts;
  std::vector<Dated<RecordedModule>> modules;
};

struct RecordedNode {
  bool is_switch = false;
  std::vector<Dated<std::string>> names;

  // Before its first name was seen, that one.
  std::string name_at(WallTime time) const;
};

struct RecordedSubnet {
  std::optional<PortKey> manager;
  uint8_t lmc = 0;

  bool operator==(const RecordedSubnet&) const = default;
};

struct Congestion {
  PortKey port;
  Period when;
  std::optional<double>
      share;  // of the time spent waiting in the worst round, where the length of a tick is known
};

using RecordedCounts = std::map<PortKey, std::vector<CounterFacts>>;

// What changes seldom is in memory. What is large is read on demand.
class RecordedFabric {
 public:
  virtual ~RecordedFabric() = default;

  // The rises that overlap the period: of these ports, or of all if none is given.
  virtual RecordedCounts counts(Period period, const std::vector<PortKey>& only) = 0;
  virtual std::vector<Congestion> congestion(Period period) = 0;
  // The LIDs that some switch began to forward by another port.
  virtual std::vector<Dated<std::vector<Lid>>> reroutes(Period period) = 0;
  // Valid until the next call, which is quickest if its time is no earlier.
  virtual const Routes& routes_at(WallTime time) = 0;

  // The ports and cables as the last round before that time saw them, without counters.
  Ports ports_at(WallTime time) const;
  // The parts of a period that were not watched.
  std::vector<Period> gaps_in(Period period) const;
  // The time of the last round if the recorder is keeping up, and else `now`.
  WallTime present(WallTime now) const;
  std::string name_of(Guid node, WallTime time) const;
  bool is_switch(Guid node) const { return nodes.contains(node) && nodes.at(node).is_switch; }

  std::map<Guid, RecordedNode> nodes;
  std::map<PortKey, RecordedPort> ports;
  std::vector<Dated<RecordedSubnet>> subnet;
  std::vector<Period> watched;   // oldest first, and never empty
  Millis longest_gap{};          // between two rounds of the latest recorder
  std::vector<WallTime> epochs;  // when a link or a table changed, in order
};

}  // namespace pmad
