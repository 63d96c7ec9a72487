// One round of a sweep, as a table, JSON or Prometheus text.
#pragma once

#include "fabric/sweep.hpp"

namespace pmad {

struct SweepRound {
  std::span<const FabricPort> ports;
  std::span<const PortResult> results;
  std::span<const PortResult> previous;  // empty in the first round
  Duration took{};

  size_t missing() const;
};

// Ports with errors, worst first. With a previous round: new errors first, and then the busiest ports.
std::string sweep_table(const SweepRound& round, bool all_ports);
// One line for each node that was not read in full.
std::string sweep_gaps(const SweepRound& round);
std::string sweep_json(const SweepRound& round);
std::string sweep_prometheus(const SweepRound& round);

}  // namespace pmad
