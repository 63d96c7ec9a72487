// Reads the physical layer of many ports: all devices side by side, and each one request at a time.
#pragma once

#include "client/phy_device.hpp"
#include "client/routing.hpp"
#include "topology/topology.hpp"
#include "topology/vs_keys.hpp"

namespace pmad {

// Whether the port has a cable, or had one. A switch's links to the chips inside it have none.
bool has_cable(const FabricPort& port);

struct PhySweeper {
  Router& router;
  RouteChoices route;
  const VsKeys& keys;

  // Gives each of `wanted` its `phy`. The rates of a port that was read in `earlier` are of the increase.
  void read(const std::vector<FabricPort*>& wanted, PhyDepth depth, const Ports& earlier) const;
};

}  // namespace pmad
