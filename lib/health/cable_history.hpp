// One cable's recorded past, put to the judge.
#pragma once

#include "health/recorded_fabric.hpp"
#include "topology/link_use.hpp"

namespace pmad {

// Two ports, and a time in which they were cabled to each other.
struct RecordedCable {
  PortKey near;
  PortKey far;
  Period cabled;
};

// Those that were there in some part of the period. An adapter is the near end.
std::vector<RecordedCable> cables_in(const RecordedFabric& fabric, Period period);

// A cable's faults that lie within an hour of each other.
struct Incident {
  Period when;
  std::vector<Finding> findings;
  bool lasts = false;  // to the end of the record
  std::optional<LinkUse> use;
  size_t ordinal = 0;  // 3 for the cable's third in the 30 days that end with it
};

class CableHistory {
 public:
  // The judge looks this far back from a count.
  static constexpr Millis kLookBack = 1h;
  // The counts that bear on a period. One end of a link may count in the round after the other.
  static Period around(Period period) { return {period.since - kLookBack, period.until + 1min}; }

  // All four must outlive this. `counts` must hold what is around any period that is asked about.
  CableHistory(const RecordedFabric& fabric, const RecordedCable& cable, const RecordedCounts& counts,
               const Thresholds& thresholds);

  // Oldest first. What a round saw belongs to the period if the time since the round before overlaps it.
  std::vector<Incident> incidents(Period period) const;
  // The findings that are no fault.
  std::vector<Finding> remarks(Period period) const;
  // Whether an end could not be read in some part of the period, though its link was not known to be down.
  bool has_gap(Period period) const;

 private:
  struct End {
    const RecordedPort& port;
    const std::vector<CounterFacts>& counters;
    bool is_switch;
  };

  Period clipped(Period period) const;
  static EndFacts facts_of(const End& end, Period period);
  std::vector<Finding> judge_counts(Period period) const;
  std::vector<Incident> judge_rises(Period period) const;
  std::vector<Incident> judge_states(Period period) const;
  bool host_restarted_in(Period period) const;
  std::vector<Dated<const RecordedLink*>> statuses(const End& end, Period period) const;

  const RecordedCable& cable_;
  const Thresholds& thresholds_;
  WallTime record_end_;
  std::array<End, 2> ends_;
};

}  // namespace pmad
