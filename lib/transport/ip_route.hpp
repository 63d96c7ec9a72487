// The host's IP routing table decides by which RoCE port, and from which address, a peer is reached.
#pragma once

#include "client/local_port.hpp"
#include "rdma/inventory.hpp"

namespace pmad {

// The port that holds the route's source address, or else the first active RoCE port. Empty if there is
// none, or if the peer has the form of an InfiniBand GID.
std::optional<PortId> roce_port_towards(const Gid& peer);
// If the port holds the route's source address, its other addresses are dropped.
void keep_routed_source(LocalPort& port, const Gid& peer);

}  // namespace pmad
