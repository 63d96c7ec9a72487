#include "fabric/topology_cache.hpp"

#include <infiniband/ibnetdisc.h>

#include "base/fail.hpp"
#include "os/fd.hpp"
#include "os/owned.hpp"

namespace pmad {

Ports load_topology_cache(const std::string& file, const NodeNames& names) {
  checked(access(file.c_str(), R_OK), "cannot read " + file);
  const Owned<ibnd_fabric_t, ibnd_destroy_fabric> fabric(ibnd_load_fabric(file.c_str(), 0));
  if (!fabric) fail("{} is not a topology cache; make one with `ibnetdiscover --cache FILE`", file);

  std::map<const ibnd_node_t*, std::shared_ptr<const Node>> nodes;
  const auto end_of = [&](const ibnd_port_t& port) {
    auto& node = nodes[port.node];
    if (!node) {
      const Guid guid{port.node->guid};
      const auto named = names.find(guid);
      const char* description = std::begin(port.node->nodedesc);
      const std::string name = named != names.end()
                                   ? named->second
                                   : std::string(description, strnlen(description, IB_SMP_DATA_SIZE));
      node = std::make_shared<Node>(Node{guid, name, port.node->type == IB_NODE_SWITCH});
    }
    return CableEnd{node, Guid{port.guid}, static_cast<uint8_t>(port.portnum)};
  };

  Ports ports;
  for (const ibnd_node_t* node = fabric->nodes; node != nullptr; node = node->next) {
    const bool is_switch = node->type == IB_NODE_SWITCH;
    // Only an enhanced port 0 has counters.
    for (int number = is_switch && node->smaenhsp0 != 0 ? 0 : 1;
         node->ports != nullptr && number <= node->numports; ++number) {
      const ibnd_port_t* port = node->ports[number];
      if (port == nullptr) continue;
      ports.push_back({.self = end_of(*port), .lid = Lid{is_switch ? node->smalid : port->base_lid}});
      if (port->remoteport != nullptr) ports.back().peer = end_of(*port->remoteport);
    }
  }
  sort_ports(ports);
  return ports;
}

}  // namespace pmad
