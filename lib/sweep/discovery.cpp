#include "sweep/discovery.hpp"

#include <map>

#include "base/fail.hpp"
#include "client/lanes.hpp"

namespace pmad {
namespace {

constexpr std::string_view kSilentPeer = "no answer to discovery";
constexpr std::string_view kNoPortInfo = "no answer to PortInfo";
constexpr std::string_view kDuplicateGuid = "leads to a duplicate GUID";
constexpr std::string_view kTooFar = "too many hops for discovery";

// ConnectX-3, SwitchX and their successors. Older devices may stay silent on the vendor's attribute.
bool may_run_fdr10(const Node& node) {
  const uint16_t id = node.device_id;
  return node.vendor_id == kMellanox &&
         (node.is_switch ? id >= 0xc738 : (id >= 0x1003 && id < 0x1100) || id == 0xa2d2);
}

class Discovery {
 public:
  Discovery(SmpClient& smp, const NodeNames& names, const Ports& earlier)
      : smp_(smp), names_(names), earlier_(earlier) {}

  Task<Ports> run() {
    const SmpRoute here = DirectedRoute();
    const auto info = co_await smp_.node_info(here);
    if (!info)
      fail("the local port does not answer subnet management; if it has an M_Key, give that with -y");
    FabricPort* start = co_await arrive(*info, here, nullptr);
    if (start != nullptr && !info->is_switch) next_hop_.emplace_back(&nodes_.at(info->node_guid), start);

    while (!next_hop_.empty()) {
      const auto hop = std::exchange(next_hop_, {});
      const std::function<Task<>(size_t)> job = [&](size_t index) {
        return explore(*hop[index].first, *hop[index].second);
      };
      auto exploring = in_lanes(hop.size(), SmpClient::kLanes, job);
      co_await exploring;
    }
    sort_ports(ports_);
    co_return std::move(ports_);
  }

 private:
  struct Visited {
    std::shared_ptr<Node> node;
    SmpRoute route;
    PortCapabilities capabilities;
    std::vector<FabricPort*> ports;  // by number
  };

  Task<> explore(Visited& from, FabricPort& port) {
    if (from.node->is_switch) {
      const auto port_info = co_await smp_.get(from.route, SmpAttribute::port_info, port.self.port);
      if (port_info) co_await take_link(port, *port_info, from.capabilities, from.route);
    }
    if (!port.link) port.unexplored = kNoPortInfo;
    if (!port.is_up() || port.peer) co_return;

    SmpRoute route = from.route;
    auto& hops = std::get<DirectedRoute>(route);
    hops.push_back(port.self.port);
    if (hops.size() > kMaxDirectedHops) {
      port.unexplored = kTooFar;
      co_return;
    }
    const auto info = co_await smp_.node_info(route);
    if (info) co_await arrive(*info, route, &port);
    // The cable may have been followed from its other end meanwhile.
    if (port.peer) co_return;
    port.unexplored = info ? kDuplicateGuid : kSilentPeer;
    if (info) port.duplicate_of = PortKey{info->node_guid, info->arrival_port};
  }

  // Returns the port by which the node was entered, or null if that contradicts what is known.
  Task<FabricPort*> arrive(NodeInfo info, const SmpRoute& route, FabricPort* from) {
    const auto [entry, is_new] = nodes_.try_emplace(info.node_guid);
    Visited& visited = entry->second;
    if (is_new) add_node(visited, info, route);
    const bool is_new_port = !visited.node->is_switch && info.arrival_port < visited.ports.size() &&
                             visited.ports[info.arrival_port] == nullptr;
    if (is_new_port) add_port(visited, info.port_guid, info.arrival_port);
    FabricPort* port = info.arrival_port < visited.ports.size() ? visited.ports[info.arrival_port] : nullptr;
    if (port != nullptr && from != nullptr && !port->peer) {
      port->peer = from->self;
      from->peer = port->self;
      port->unexplored = {};
    }

    if (is_new) co_await name_node(visited, info.arrival_port);
    if (is_new && info.is_switch) co_await describe_switch(visited, info.port_guid);
    if (is_new_port && port != nullptr) co_await describe_adapter_port(*port, route);
    co_return port;
  }

  void add_node(Visited& visited, const NodeInfo& info, const SmpRoute& route) {
    visited.node =
        std::make_shared<Node>(Node{info.node_guid, "", info.is_switch, info.device_id, info.vendor_id});
    visited.route = route;
    visited.node->route = std::get<DirectedRoute>(route);
    visited.ports.resize(info.port_count + 1);
    for (unsigned number = 1; info.is_switch && number <= info.port_count; ++number) {
      next_hop_.emplace_back(&visited, &add_port(visited, info.port_guid, static_cast<uint8_t>(number)));
    }
  }

  FabricPort& add_port(Visited& visited, Guid guid, uint8_t number) {
    ports_.push_back({.self = {visited.node, guid, number}, .discovered = true});
    return *(visited.ports[number] = &ports_.back());
  }

  Task<> name_node(Visited& visited, uint8_t arrival_port) {
    if (const auto named = names_.find(visited.node->guid); named != names_.end()) {
      visited.node->name = named->second;
      co_return;
    }
    const auto description = co_await smp_.get(visited.route, SmpAttribute::node_description);
    if (description) {
      visited.node->name = decode_node_description(*description);
    } else if (const FabricPort* old = find_port(earlier_, {visited.node->guid, arrival_port})) {
      visited.node->name = old->self.node->name;
    }
  }

  Task<> describe_switch(Visited& visited, Guid guid) {
    const auto port_info = co_await smp_.get(visited.route, SmpAttribute::port_info, 0);
    const auto switch_info = co_await smp_.get(visited.route, SmpAttribute::switch_info);
    if (port_info) visited.capabilities = decode_port_capabilities(*port_info);
    if (port_info && switch_info && has_enhanced_port0(*switch_info)) {
      add_port(visited, guid, 0).link = LinkInfo{.state = decode_link(*port_info, {}).state};
    }
    for (FabricPort* port : visited.ports) {
      if (port != nullptr) take_lid(*port, port_info);
    }
  }

  Task<> describe_adapter_port(FabricPort& port, const SmpRoute& route) {
    const auto port_info = co_await smp_.get(route, SmpAttribute::port_info, port.self.port);
    take_lid(port, port_info);
    if (port_info) co_await take_link(port, *port_info, decode_port_capabilities(*port_info), route);
  }

  static void take_lid(FabricPort& port, const std::optional<SmpData>& port_info) {
    if (port_info) {
      port.lid = decode_base_lid(*port_info);
    } else {
      port.error = kNoPortInfo;
    }
  }

  Task<> take_link(FabricPort& port, SmpData port_info, PortCapabilities capabilities,
                   const SmpRoute& route) {
    LinkInfo& link = port.link.emplace(decode_link(port_info, capabilities));
    // Without a switch's port 0 its capabilities are unknown, and any fast link would look like QDR.
    if (!port.error.empty()) link.rate.reset();
    if (!link.rate || link.rate->speed != Speed::qdr || !may_run_fdr10(*port.self.node)) co_return;
    const auto vendor_info = co_await smp_.get(route, SmpAttribute::mellanox_port_info, port.self.port);
    if (vendor_info) add_fdr10(*vendor_info, link);
  }

  SmpClient& smp_;
  const NodeNames& names_;
  const Ports& earlier_;
  Ports ports_;
  std::map<Guid, Visited> nodes_;
  std::vector<std::pair<Visited*, FabricPort*>> next_hop_;
};

}  // namespace

Ports discover(SmpClient& smp, const NodeNames& names, const Ports& earlier) {
  Discovery discovery(smp, names, earlier);
  return smp.run(discovery.run());
}

}  // namespace pmad
