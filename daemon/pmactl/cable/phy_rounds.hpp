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

  // With --phy, reads every cable. Rates are of the increase since `earlier`.
  void read(Router* router, Round& round, const Ports& earlier) const;
  // Asks both ends of each faulty cable that has not been read.
  void read_tickets(Router* router, Ports& ports, const std::vector<CableFinding>& findings) const;

 private:
  void read_ports(Router* router, Ports& ports, PhyDepth depth, const Ports& earlier,
                  const std::function<bool(const FabricPort&)>& is_wanted) const;

  const Options& options_;
};

}  // namespace pmad
