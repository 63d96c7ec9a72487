// The physical layer's part in each round of a sweep.
#pragma once

#include "commands.hpp"
#include "health/fabric_verdict.hpp"
#include "sweep/phy_sweep.hpp"
#include "sweep/sweep.hpp"

namespace pmad {

// Without a router, as for RoCE hosts, nothing is read.
class PhyRounds {
 public:
  // Throws if a file of keys was named and cannot be used.
  explicit PhyRounds(const Options& options);

  // With --phy this reads every cable, and for a recorder a few, so that all are read once an hour. Rates are
  // of the increase since `earlier`.
  void read(Router* router, Round& round, const Ports& earlier);
  // Asks both ends of each faulty cable that has not been read.
  void read_tickets(Router* router, Ports& ports, const std::vector<CableFinding>& findings) const;

 private:
  void read_ports(Router* router, const std::vector<FabricPort*>& wanted, PhyDepth depth,
                  const Ports& earlier) const;

  const Options& options_;
  std::optional<SlowPhyReading> slow_;
};

}  // namespace pmad
