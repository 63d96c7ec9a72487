#include "fabric/topology.hpp"

#include <infiniband/ibnetdisc.h>

#include <algorithm>

#include "base/fail.hpp"
#include "os/fd.hpp"
#include "os/owned.hpp"
#include "rdma/obstacles.hpp"

namespace pmad {
namespace {

using Fabric = Owned<ibnd_fabric_t, ibnd_destroy_fabric>;

Fabric load(const std::string& cache) {
  checked(access(cache.c_str(), R_OK), "cannot read " + cache);
  Fabric fabric(ibnd_load_fabric(cache.c_str(), 0));
  if (!fabric) fail("{} is not a topology cache; make one with `ibnetdiscover --cache FILE`", cache);
  return fabric;
}

Fabric discover(PortId from, uint32_t timeout_ms) {
  // As many SMPs in flight as OpenSM allows itself: they have no flow control.
  ibnd_config_t config{.max_smps = 4, .timeout_ms = timeout_ms};
  Fabric fabric(ibnd_discover_fabric(from.device.data(), from.number, nullptr, &config));
  if (!fabric)
    fail("cannot discover the subnet from {}: {}", from.name(), umad_obstacle(from).value_or("no answer"));
  return fabric;
}

CableEnd end_of(const ibnd_port_t& port, const NodeNames& names) {
  const Guid node_guid{port.node->guid};
  const auto named = names.find(node_guid);
  const char* description = std::begin(port.node->nodedesc);
  return {.guid = Guid{port.guid},
          .node_guid = node_guid,
          .node_name = named != names.end()
                           ? named->second
                           : std::string(description, strnlen(description, IB_SMP_DATA_SIZE)),
          .port = static_cast<uint8_t>(port.portnum)};
}

}  // namespace

std::vector<FabricPort> find_topology(const Options& options, const PortId& from, const NodeNames& names) {
  const Fabric fabric =
      options.topology_cache.empty() ? discover(from, options.timeout_ms) : load(options.topology_cache);
  std::vector<FabricPort> ports;
  for (const ibnd_node_t* node = fabric->nodes; node != nullptr; node = node->next) {
    const bool is_switch = node->type == IB_NODE_SWITCH;
    // Only an enhanced port 0 has counters.
    for (int number = is_switch && node->smaenhsp0 != 0 ? 0 : 1;
         node->ports != nullptr && number <= node->numports; ++number) {
      const ibnd_port_t* port = node->ports[number];
      if (port == nullptr) continue;
      FabricPort& added = ports.emplace_back(end_of(*port, names), std::nullopt,
                                             Lid{is_switch ? node->smalid : port->base_lid});
      if (port->remoteport != nullptr) added.peer = end_of(*port->remoteport, names);
    }
  }
  std::ranges::sort(ports, {},
                    [](const FabricPort& port) { return std::pair(port.self.node_guid, port.self.port); });
  return ports;
}

}  // namespace pmad
