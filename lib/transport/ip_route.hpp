// The host's IP routing table decides by which RoCE port, and from which address, a peer is reached.
#pragma once

#include "client/local_port.hpp"
#include "rdma/inventory.hpp"

namespace pmad {

class RoceRoutes {
 public:
  // Reads the addresses of the active RoCE ports.
  RoceRoutes();

  // The port that holds the route's source address, or else the first. Empty if there is none.
  std::optional<PortId> port_towards(const Gid& peer) const;

 private:
  std::vector<std::pair<PortId, LocalPort>> ports_;
};

// The same, and empty too if the peer has the form of an InfiniBand GID.
std::optional<PortId> roce_port_towards(const Gid& peer);
// If the port holds the route's source address, its other addresses are dropped.
void keep_routed_source(LocalPort& port, const Gid& peer);

}  // namespace pmad
