#include "assess/links_used.hpp"

#include <algorithm>
#include <set>

namespace pmad {
namespace {

// The switches and the live cables between them, by index, because a large job has millions of routes.
class SwitchGraph {
 public:
  SwitchGraph(const Ports& ports, const Routes& routes, const std::vector<PortList>& hosts)
      : routes_(routes), host_count_(hosts.size()) {
    for (const Port& port : ports) {
      if (port.self.node->is_switch()) add_port(port);
    }
    for (size_t host = 0; host < hosts.size(); ++host) {
      for (const Port* port : hosts[host]) attach(host, *port);
    }
    for (const size_t leaf : leaves_) mark_shortest_paths(leaf);
    for (size_t host = 0; host < hosts.size(); ++host) {
      for (const Port* port : hosts[host]) mark_routes(host, *port);
    }
  }

  void add_to(std::map<PortRef, LinkUse>& used) const {
    for (const Trunk& trunk : trunks_) {
      if (!trunk.is_shortest && trunk.senders.empty()) continue;
      const LinkUse use = trunk.senders.empty() ? LinkUse{LinkUse::Certainty::shortest_path}
                                                : LinkUse{LinkUse::Certainty::routed, hosts_on(trunk)};
      for (const PortRef& end : trunk.ends) used.emplace(end, use);
    }
  }

 private:
  static constexpr size_t kNowhere = SIZE_MAX;

  // A cable between two switches.
  struct Trunk {
    std::array<PortRef, 2> ends;
    bool is_shortest = false;
    std::vector<uint8_t> senders;  // by index in `leaves_`; empty if no route crosses it
    std::vector<bool> receivers;   // by host
  };
  struct Exit {
    size_t to = kNowhere;
    size_t trunk = 0;
  };
  struct Switch {
    const ForwardingTable* table = nullptr;
    std::vector<Exit> exits;  // by port number
    std::vector<size_t> hosts;

    bool has_host_but(size_t host) const {
      return hosts.size() > 1 || (hosts.size() == 1 && hosts[0] != host);
    }
  };

  size_t index_of(Guid guid) {
    const auto [entry, is_new] = indexes_.try_emplace(guid, switches_.size());
    if (is_new) {
      const auto table = routes_.tables.find(guid);
      switches_.push_back({.table = table != routes_.tables.end() ? &table->second : nullptr});
    }
    return entry->second;
  }

  void add_port(const Port& port) {
    if (!port.is_up() || !port.peer || !port.peer->node->is_switch()) return;
    const std::array ends{port.self, *port.peer};
    const std::array nodes{index_of(ends[0].node->guid), index_of(ends[1].node->guid)};
    for (size_t side = 0; side < 2; ++side) {
      std::vector<Exit>& exits = switches_[nodes[side]].exits;
      exits.resize(std::max<size_t>(exits.size(), ends[side].port + 1));
      if (exits[ends[side].port].to != kNowhere) return;
    }
    for (size_t side = 0; side < 2; ++side)
      switches_[nodes[side]].exits[ends[side].port] = {nodes[1 - side], trunks_.size()};
    trunks_.push_back({.ends = ends});
  }

  void attach(size_t host, const Port& port) {
    if (!port.is_up() || !port.peer || !port.peer->node->is_switch()) return;
    const size_t leaf = index_of(port.peer->node->guid);
    std::vector<size_t>& hosts = switches_[leaf].hosts;
    if (hosts.empty()) leaves_.push_back(leaf);
    if (hosts.empty() || hosts.back() != host) hosts.push_back(host);
  }

  // Searches breadth first, and then walks back from each switch that has another host.
  void mark_shortest_paths(size_t source) {
    std::vector<size_t> distance(switches_.size(), kNowhere);
    std::vector<size_t> order{source};
    distance[source] = 0;
    for (size_t next = 0; next < order.size(); ++next) {
      for (const Exit& exit : switches_[order[next]].exits) {
        if (exit.to == kNowhere || distance[exit.to] != kNowhere) continue;
        distance[exit.to] = distance[order[next]] + 1;
        order.push_back(exit.to);
      }
    }
    const std::vector<size_t>& senders = switches_[source].hosts;
    std::vector<uint8_t> leads_to_host(switches_.size());
    for (; !order.empty(); order.pop_back()) {
      const size_t at = order.back();
      if (switches_[at].has_host_but(senders.size() == 1 ? senders[0] : kNowhere)) leads_to_host[at] = 1;
      for (const Exit& exit : switches_[at].exits) {
        if (exit.to == kNowhere || distance[exit.to] != distance[at] + 1 || leads_to_host[exit.to] == 0)
          continue;
        trunks_[exit.trunk].is_shortest = true;
        leads_to_host[at] = 1;
      }
    }
  }

  void mark_routes(size_t host, const Port& port) {
    if (!port.is_up()) return;
    std::vector<Exit> towards(switches_.size());
    for (const Lid lid : routes_.lids_of(port)) {
      std::ranges::transform(switches_, towards.begin(), [&](const Switch& at) {
        const uint8_t number = at.table != nullptr ? at.table->port_for(lid).value_or(kNoRoute) : kNoRoute;
        return number < at.exits.size() ? at.exits[number] : Exit{};
      });
      for (size_t sender = 0; sender < leaves_.size(); ++sender) {
        if (switches_[leaves_[sender]].has_host_but(host)) mark_route(towards, sender, host);
      }
    }
  }

  // The bound on hops ends a loop in the tables.
  void mark_route(const std::vector<Exit>& towards, size_t sender, size_t receiver) {
    Exit exit = towards[leaves_[sender]];
    for (size_t hops = 0; exit.to != kNowhere && hops < kMaxDirectedHops; ++hops, exit = towards[exit.to]) {
      Trunk& trunk = trunks_[exit.trunk];
      if (trunk.senders.empty()) {
        trunk.senders.resize(leaves_.size());
        trunk.receivers.resize(host_count_);
      }
      trunk.senders[sender] = 1;
      trunk.receivers[receiver] = true;
    }
  }

  size_t hosts_on(const Trunk& trunk) const {
    std::vector<uint8_t> hosts(trunk.receivers.begin(), trunk.receivers.end());
    for (size_t sender = 0; sender < leaves_.size(); ++sender) {
      if (trunk.senders[sender] == 0) continue;
      for (const size_t host : switches_[leaves_[sender]].hosts) hosts[host] = 1;
    }
    return static_cast<size_t>(std::ranges::count(hosts, 1));
  }

  const Routes& routes_;
  size_t host_count_;
  std::map<Guid, size_t> indexes_;
  std::vector<Switch> switches_;
  std::vector<Trunk> trunks_;
  std::vector<size_t> leaves_;  // the switches that have some of the hosts
};

}  // namespace

std::map<PortRef, LinkUse> links_used(const Ports& ports, const Routes& routes,
                                      const std::vector<PortList>& hosts) {
  std::map<PortRef, LinkUse> used;
  for (const PortList& host : hosts) {
    for (const Port* port : host) {
      if (!port->peer) continue;
      used[port->self] = used[*port->peer] = {LinkUse::Certainty::own_cable};
    }
  }
  SwitchGraph(ports, routes, hosts).add_to(used);
  return used;
}

}  // namespace pmad
