// Reads the physical layer of many ports: all devices side by side, and each one request at a time.
#pragma once

#include "client/phy_device.hpp"
#include "client/routing.hpp"
#include "topology/topology.hpp"
#include "topology/vs_keys.hpp"

namespace pmad {

// Whether the port has a cable, or had one. A switch's links to the chips inside it have none.
bool has_cable(const FabricPort& port);

// Those that have a cable, or had one in `earlier`.
std::vector<FabricPort*> cabled_ports(Ports& ports, const Ports& earlier);

// Spreads the reading of a fabric over many rounds.
class SlowPhyReading {
 public:
  explicit SlowPhyReading(size_t rounds_for_all) : rounds_for_all_(std::max<size_t>(rounds_for_all, 1)) {}

  // The ports to read in this round: those of a few nodes, and those whose link has gone down or come up. The
  // others keep the reading that they have in `previous`.
  std::vector<FabricPort*> next_round(Ports& ports, const Ports& previous);

 private:
  size_t rounds_for_all_;
  size_t round_ = 0;
};

struct PhySweeper {
  Router& router;
  RouteChoices route;
  const VsKeys& keys;

  // Gives each of `wanted` its `phy`. The rates of a port that was read in `earlier` are of the increase.
  void read(const std::vector<FabricPort*>& wanted, PhyDepth depth, const Ports& earlier) const;
};

}  // namespace pmad
