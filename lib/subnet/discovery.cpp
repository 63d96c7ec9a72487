#include "subnet/discovery.hpp"

#include <algorithm>
#include <map>

#include "base/fail.hpp"
#include "client/lanes.hpp"
#include "subnet/key_clues.hpp"

namespace pmad {
namespace {

constexpr uint32_t kBull = 0x119f;
constexpr auto kBullFdr10Devices = std::to_array<uint16_t>(
    {0x1b02, 0x1b33, 0x1b40, 0x1b41, 0x1b50, 0x1b60, 0x1b61, 0x1b73, 0x1b83, 0x1b93, 0x1b94, 0x1ba0,
     0x1bb4, 0x1bb5, 0x1bc4, 0x1bc5, 0x1bc6, 0x1bd0, 0x1bd1, 0x1bd2, 0x1bd3, 0x1bd4, 0x1bd5, 0x1bf0});

// ConnectX-3, SwitchX and their successors, which resellers ship under their own vendor ID. Older devices may
// stay silent on the vendor's attribute.
bool may_run_fdr10(const Node& node) {
  const uint16_t id = node.device_id;
  if (node.vendor_id == kBull && std::ranges::count(kBullFdr10Devices, id) > 0) return true;
  return node.is_switch() ? id >= 0xc738 && id < 0xd300 : (id >= 0x1003 && id < 0x1100) || id == 0xa2d2;
}

// Both ends of a link have one width and speed. If those are the best that this end allows, the other end's
// PortInfo cannot show that the link should be faster.
bool speaks_for_both_ends(const LinkInfo& link) {
  return link.state == PortState::active && link.rate && link.rate == best_common_rate(link, link);
}

class Discovery {
 public:
  Discovery(SmpClient& smp, const Ports& earlier) : smp_(smp), earlier_(earlier) {}

  Task<Ports> run() {
    const SmpRoute here = DirectedRoute();
    const auto info = co_await smp_.node_info(here);
    if (!info) {
      const std::string why = smp_.keys().why_silent({});
      fail("the local port does not answer subnet management; {}",
           why.empty() ? "if it has an M_Key, give that with -y or --m-keys" : why);
    }
    Port* start = co_await arrive(*info, here, nullptr);
    if (start != nullptr && !info->is_switch) next_hop_.emplace_back(&nodes_.at(info->node_guid), start);

    while (!next_hop_.empty()) {
      const auto hop = std::exchange(next_hop_, {});
      const std::function<Task<>(size_t)> job = [&](size_t index) {
        return explore(*hop[index].first, *hop[index].second);
      };
      auto exploring = in_lanes(hop.size(), SmpClient::kLanes, job);
      co_await exploring;
    }
    co_return take_ports();
  }

 private:
  struct Visited {
    std::shared_ptr<Node> node;
    SmpRoute route;
    PortCapabilities capabilities;
    std::vector<std::unique_ptr<Port>> ports;  // by number
  };

  // They come out sorted.
  Ports take_ports() {
    Ports ports;
    for (auto& [guid, visited] : nodes_) {
      for (auto& port : visited.ports) {
        if (port) ports.push_back(std::move(*port));
        port.reset();
      }
    }
    return ports;
  }

  Task<> explore(Visited& from, Port& port) {
    if (from.node->is_switch() && !port.link) {
      const auto port_info = co_await smp_.get(from.route, SmpAttribute::port_info, port.self.port);
      if (port_info) co_await take_link(port, *port_info, from.capabilities, from.route);
    }
    if (!port.link) port.unexplored = Unexplored::no_port_info;
    if (!port.is_up() || port.peer) co_return;

    SmpRoute route = from.route;
    auto& hops = std::get<DirectedRoute>(route);
    hops.push_back(port.self.port);
    if (hops.size() > kMaxDirectedHops) {
      port.unexplored = Unexplored::too_far;
      co_return;
    }
    const auto info = co_await smp_.node_info(route);
    if (info) co_await arrive(*info, route, &port);
    // The cable may have been followed from its other end meanwhile.
    if (port.peer) co_return;
    port.unexplored = info ? Unexplored::duplicate_guid : Unexplored::silent_peer;
    if (info)
      port.setup = std::make_shared<PortSetup>(
          PortSetup{.duplicate_guid = info->node_guid, .duplicate_port = info->arrival_port});
  }

  // Returns the port by which the node was entered, or null if that contradicts what is known.
  Task<Port*> arrive(NodeInfo info, const SmpRoute& route, Port* from) {
    const auto [entry, is_new] = nodes_.try_emplace(info.node_guid);
    Visited& visited = entry->second;
    if (is_new) add_node(visited, info, route);
    const bool is_new_port = !visited.node->is_switch() && info.arrival_port < visited.ports.size() &&
                             visited.ports[info.arrival_port] == nullptr;
    if (is_new_port) add_port(visited, info.port_guid, info.arrival_port);
    Port* port = info.arrival_port < visited.ports.size() ? visited.ports[info.arrival_port].get() : nullptr;
    if (port != nullptr && from != nullptr && !port->peer && !from->peer) join(*from, *port);

    if (is_new) co_await name_node(visited, info.arrival_port);
    if (is_new && info.is_switch) co_await describe_switch(visited, info.port_guid);
    if (is_new_port && port != nullptr) co_await describe_adapter_port(*port, route);
    co_return port;
  }

  static void join(Port& from, Port& to) {
    to.peer = from.self;
    from.peer = to.self;
    to.unexplored = {};
    // An adapter's PortInfo is read in any case, for its LID.
    if (to.self.node->is_switch() && !to.link && from.link && speaks_for_both_ends(*from.link))
      to.link = from.link;
  }

  void add_node(Visited& visited, const NodeInfo& info, const SmpRoute& route) {
    visited.node = std::make_shared<Node>(Node{
        info.node_guid, "", role_of(info.is_switch, "", info.device_id), info.device_id, info.vendor_id});
    visited.route = route;
    visited.node->route = std::get<DirectedRoute>(route);
    visited.node->pkey_slots = info.pkey_slots;
    visited.ports.resize(info.port_count + 1);
    for (unsigned number = 1; info.is_switch && number <= info.port_count; ++number) {
      next_hop_.emplace_back(&visited, &add_port(visited, info.port_guid, static_cast<uint8_t>(number)));
    }
  }

  static Port& add_port(Visited& visited, Guid guid, uint8_t number) {
    auto& port = visited.ports[number];
    port = std::make_unique<Port>(Port{.self = {visited.node, number, guid}, .discovered = true});
    return *port;
  }

  Task<> name_node(Visited& visited, uint8_t arrival_port) {
    Node& node = *visited.node;
    const auto description = co_await smp_.get(visited.route, SmpAttribute::node_description);
    if (description) {
      node.name = decode_node_description(*description);
    } else if (const Port* old = find_port(earlier_, {visited.node, arrival_port})) {
      node.name = old->self.node->aliases.empty() ? old->self.node->name : old->self.node->aliases.front();
    }
    node.role = role_of(node.is_switch(), node.name, node.device_id);
  }

  Task<> describe_switch(Visited& visited, Guid guid) {
    const auto port_info = co_await smp_.get(visited.route, SmpAttribute::port_info, 0);
    const auto switch_info = co_await smp_.get(visited.route, SmpAttribute::switch_info);
    if (port_info) visited.capabilities = decode_port_capabilities(*port_info);
    if (port_info && switch_info && has_enhanced_port0(*switch_info)) {
      add_port(visited, guid, 0).link = LinkInfo{.state = decode_link(*port_info, {}).state};
    }
    for (const auto& port : visited.ports) {
      if (port) take_lid(*port, port_info);
    }
    if (switch_info) visited.node->pkey_slots = decode_enforcement_cap(*switch_info);
    if (port_info && runs_manager(*port_info) && visited.ports.size() > 1)
      visited.ports[1]->manager.emplace();
  }

  Task<> describe_adapter_port(Port& port, const SmpRoute& route) {
    const auto port_info = co_await smp_.get(route, SmpAttribute::port_info, port.self.port);
    take_lid(port, port_info);
    if (port_info && runs_manager(*port_info)) port.manager.emplace();
    if (port_info) co_await take_link(port, *port_info, decode_port_capabilities(*port_info), route);
  }

  static void take_lid(Port& port, const std::optional<SmpData>& port_info) {
    if (port_info) {
      port.lid = decode_base_lid(*port_info);
    } else {
      port.error = kUnexploredTexts[raw(Unexplored::no_port_info)];
    }
  }

  Task<> take_link(Port& port, SmpData port_info, PortCapabilities capabilities, const SmpRoute& route) {
    LinkInfo& link = port.link.emplace(decode_link(port_info, capabilities));
    port.settings = decode_port_settings(port_info);
    // Without a switch's port 0 its capabilities are unknown, and any fast link would look like QDR.
    if (!port.error.empty()) link.rate.reset();
    if (!link.rate || link.rate->speed != Speed::qdr || !smp_.may_ask_for_fdr10 ||
        !may_run_fdr10(*port.self.node))
      co_return;
    const auto vendor_info = co_await smp_.get(route, SmpAttribute::mellanox_port_info, port.self.port);
    if (vendor_info) add_fdr10(*vendor_info, link);
  }

  SmpClient& smp_;
  const Ports& earlier_;
  std::map<Guid, Visited> nodes_;
  std::vector<std::pair<Visited*, Port*>> next_hop_;
};

}  // namespace

Ports discover(SmpClient& smp, const Ports& earlier) {
  if (smp.keys().differ_by_port()) smp.keys().begin_discovery(neighbors_in(earlier));
  Discovery discovery(smp, earlier);
  return smp.run(discovery.run());
}

}  // namespace pmad
