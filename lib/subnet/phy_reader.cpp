#include "subnet/phy_reader.hpp"

#include <algorithm>

#include "client/lanes.hpp"

namespace pmad {
namespace {

PhyTarget phy_target_of(const PhyReader& reader, const Port& port) {
  const Node& node = *port.self.node;
  const RouteChoices route{reader.route.sl.value_or(port.sl), reader.route.pkey};
  return {reader.router.address_of(port.lid, port.self.guid, route),
          vs_key_of(reader.keys, port.self.guid),
          node.vendor_id,
          node.device_id,
          node.is_switch(),
          reader.plane};
}

// A LID that discovery has not just seen may be another device's by now. A port whose agent timed out is
// asked only for a full reading, and not just for a faulty cable's serial number.
std::string_view why_not_asked(const Port& port, PhyDepth depth) {
  if (!port.discovered) return "discovery did not reach the port";
  if (!port.error.empty() && (!port.agent_failed || depth != PhyDepth::all))
    return "the port does not answer";
  return is_unicast(port.lid) ? "" : "the port has no LID";
}

Task<> read_phy_of_node(const PhyReader& reader, const std::vector<Port*>& ports, PhyDepth depth) {
  PhyDevice device(reader.router.requester(), {});
  for (Port* port : ports) {
    auto reading = std::make_shared<PhyReading>();
    reading->unavailable = why_not_asked(*port, depth);
    if (reading->unavailable.empty()) {
      device.move_to(phy_target_of(reader, *port));
      *reading = co_await device.read(port->self.port, depth);
    } else {
      reading->has_failed = port->error.empty() && port->is_up();  // any other is reported as missing or down
    }
    reading->has_failed &= reader.is_demanded && depth == PhyDepth::all;
    reading->is_ticket = depth == PhyDepth::ticket;
    port->phy = std::move(reading);
  }
}

}  // namespace

void PhyReader::read(const std::vector<Port*>& wanted, PhyDepth depth) const {
  std::map<Guid, std::vector<Port*>> by_node;
  for (Port* port : wanted) by_node[port->self.node->guid].push_back(port);
  std::vector<const std::vector<Port*>*> nodes;
  nodes.reserve(by_node.size());
  for (const auto& [guid, ports] : by_node) nodes.push_back(&ports);
  // Switches take longest, so they begin first.
  std::ranges::sort(nodes, std::greater(), [](const auto* ports) { return ports->size(); });
  router.requester().run(in_lanes(nodes.size(), Requester::kMaxInFlight, [&](size_t index) {
    return read_phy_of_node(*this, *nodes[index], depth);
  }));
}

}  // namespace pmad
