#include "sweep/phy_sweep.hpp"

#include <algorithm>

#include "client/lanes.hpp"

namespace pmad {
namespace {

constexpr uint16_t kAggregationNodeDevice = 0xcf09;

PhyTarget phy_target_of(const PhySweeper& sweeper, const FabricPort& port) {
  const Node& node = *port.self.node;
  const RouteChoices route{sweeper.route.sl.value_or(port.sl), sweeper.route.pkey};
  return {sweeper.router.address_of(port.lid, port.self.guid, route), vs_key_of(sweeper.keys, port.self.guid),
          node.vendor_id, node.device_id, node.is_switch};
}

// A LID that discovery has not just seen may be another device's by now.
std::string_view why_not_asked(const FabricPort& port) {
  if (!port.discovered) return "discovery did not reach the port";
  if (!port.error.empty()) return "the port does not answer";
  return is_unicast(port.lid) ? "" : "the port has no LID";
}

Task<> read_phy_of_node(const PhySweeper& sweeper, const std::vector<FabricPort*>& ports, PhyDepth depth,
                        const Ports& earlier) {
  PhyDevice device(sweeper.router.requester(), {});
  for (FabricPort* port : ports) {
    auto reading = std::make_shared<PhyReading>();
    reading->unavailable = why_not_asked(*port);
    if (reading->unavailable.empty()) {
      device.move_to(phy_target_of(sweeper, *port));
      *reading = co_await device.read(port->self.port, depth);
    }
    const FabricPort* before = find_port(earlier, port->key());
    if (before != nullptr && before->phy) reading->continue_from(*before->phy);
    port->phy = std::move(reading);
  }
}

bool link_has_changed(const FabricPort& before, const FabricPort& now) {
  return before.discovered != now.discovered || before.is_up() != now.is_up() ||
         before.counters[kLinkDowns] < now.counters[kLinkDowns];
}

}  // namespace

std::vector<FabricPort*> cabled_ports(Ports& ports, const Ports& earlier) {
  std::vector<FabricPort*> cabled;
  for (FabricPort& port : ports) {
    const FabricPort* before = find_port(earlier, port.key());
    if (has_cable(port) || (before != nullptr && has_cable(*before))) cabled.push_back(&port);
  }
  return cabled;
}

std::vector<FabricPort*> SlowPhyReading::next_round(Ports& ports, const Ports& previous) {
  std::vector<FabricPort*> due;
  size_t nodes = 0;
  std::optional<Guid> last_node;
  for (FabricPort* port : cabled_ports(ports, previous)) {
    if (std::exchange(last_node, port->self.node->guid) != port->self.node->guid) ++nodes;
    const FabricPort* before = find_port(previous, port->key());
    const bool has_changed = round_ > 0 && (before == nullptr || link_has_changed(*before, *port));
    if (has_changed || (nodes - 1) % rounds_for_all_ == round_ % rounds_for_all_) {
      due.push_back(port);
    } else if (before != nullptr) {
      port->phy = before->phy;
    }
  }
  ++round_;
  return due;
}

bool has_cable(const FabricPort& port) {
  const bool is_inside = port.self.node->device_id == kAggregationNodeDevice ||
                         (port.peer && port.peer->node->device_id == kAggregationNodeDevice);
  return port.self.port != 0 && !port.self.node->is_listed && !is_inside && (port.peer || port.is_up());
}

void PhySweeper::read(const std::vector<FabricPort*>& wanted, PhyDepth depth, const Ports& earlier) const {
  std::map<Guid, std::vector<FabricPort*>> by_node;
  for (FabricPort* port : wanted) by_node[port->self.node->guid].push_back(port);
  std::vector<const std::vector<FabricPort*>*> nodes;
  nodes.reserve(by_node.size());
  for (const auto& [guid, ports] : by_node) nodes.push_back(&ports);
  // Switches take longest, so they begin first.
  std::ranges::sort(nodes, std::greater(), [](const auto* ports) { return ports->size(); });
  router.requester().run(in_lanes(nodes.size(), Requester::kMaxInFlight, [&](size_t index) {
    return read_phy_of_node(*this, *nodes[index], depth, earlier);
  }));
}

}  // namespace pmad
