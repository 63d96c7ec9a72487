// The timeline of a running sweep, which grows by a snapshot in each round.
#pragma once

#include <map>
#include <vector>

#include "model/port_counting.hpp"
#include "model/round_clock.hpp"
#include "model/timeline.hpp"

namespace pmad {

class LiveTimeline : public Timeline {
 public:
  // Only what is new since this snapshot counts. It comes before any other, and `otherwise` dates one without
  // a time.
  void add_baseline(SnapshotPtr snapshot, WallTime otherwise);
  // A null plan leaves the last one in force.
  RoundDate add(SnapshotPtr snapshot, const ExpectationsPtr& plan);

  // Drops what no window from `start` on needs, unless it has yet to be stored.
  void drop_before(WallTime start);
  // Drops dead cables from the next snapshot's ports. Live ones lose their best rate and their recent counts.
  void forget_cables(const std::vector<PortRef>& ends, Ports& next);

  PortCounts counts(Period period, const std::vector<PortRef>& only) override;
  Changes<std::vector<Lid>> reroutes(Period /*period*/) override { return rerouted; }
  HostFindings host_findings(Period /*period*/) override { return of_hosts; }
  // These two know only the last round.
  std::vector<Congestion> congestion(Period /*period*/) override { return congested; }
  const Routes& routes_at(WallTime /*time*/) override { return latest->routes; }
  ExpectationsPtr plan_at(WallTime time) override;

  std::map<PortRef, PortCounting> counting;
  std::vector<ExpectationsPtr> plans;  // one for each of `plan_changes`
  HostFindings of_hosts;
  std::vector<Congestion> congested;
  Changes<std::vector<Lid>> rerouted;
  std::vector<ClockCorrection> unstored_corrections;  // a recorder clears them once it has applied them
  WallTime stored_until = WallTime::max();            // the last round that a recorder has written

 private:
  Period add_time(WallTime time, bool is_watched);
  void correct(const ClockCorrection& correction);
  void add_ports(const SnapshotPtr& snapshot, Period round);
  void note_absent_ports(const Ports& seen, Period round);
  void add_node(const NodePtr& node, Period round);
  // Returns whether the reading says how often the link went down since the last one.
  bool add_reading(const SnapshotPtr& snapshot, const Port& port, const Port* far, Period round,
                   PortTimeline& past, PortCounting& counted);

  RoundClock clock_;
};

}  // namespace pmad
