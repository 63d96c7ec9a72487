// The ports that a name on the command line stands for.
#pragma once

#include "topology/topology.hpp"

namespace pmad {

struct NamedPorts {
  // One port of a switch, or each port of an adapter or of a host's adapters. Active ports come first.
  std::vector<const FabricPort*> ports;
  bool is_host = false;  // the name is a host's, and not that of one adapter or switch
};

// The name is a node's entry in the map, its description, or the first word of that. `number` picks that port
// of each node that has it. Throws if the name fits several nodes that are not the adapters of one host.
NamedPorts find_named(const Ports& ports, const NodeNames& names, std::string_view name,
                      std::optional<uint8_t> number);

// Throws if the ports are on more than one node, and lists some of them.
void require_one_node(const NamedPorts& named, std::string_view name);

}  // namespace pmad
