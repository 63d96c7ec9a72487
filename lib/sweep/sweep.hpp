// One round of a sweep: discover the subnet, read its counters, check whose they were, and ask for details.
#pragma once

#include "client/smp_client.hpp"
#include "sweep/port_counters.hpp"

namespace pmad {

struct Round {
  Ports ports;
  std::string why_not_discovered;  // if the ports are only those that were known
  Time began;                      // to read the counters
  Duration took{};
  bool has_phy = false;  // every cable was asked for its physical layer
  HostVerdicts verdicts;

  size_t missing() const;
  size_t unexplored() const;
  // The ports of hosts that were read through another agent than pmad.
  size_t without_pmad() const;
  bool is_complete() const { return missing() == 0 && unexplored() == 0; }
};

// Notes the counters that fell since the round before, and gives each host's findings to their ports.
void finish_round(Round& round, const Ports& known);

struct Sweeper {
  std::function<Router&()> router;  // not needed until discovery has ended
  std::function<SmpClient&()> smp;  // throws if QP0 is out of reach
  const NodeNames& names;
  SweepPlan plan;
  std::function<ServiceLevels()> service_levels;  // without it, requests go on SL 0 or on that of the plan

  // `known` is a cache or the round before. Without either, this throws if discovery cannot start.
  Round sweep(const Ports& known) const;
};

}  // namespace pmad
