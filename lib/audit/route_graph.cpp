#include "audit/route_graph.hpp"

#include <algorithm>
#include <optional>
#include <unordered_map>

#include "audit/rules.hpp"

namespace pmad {
namespace {

constexpr uint32_t kNone = RouteGraph::kNone;

// The walks to one destination after another. A walk stops at a switch that an earlier one has passed.
class RouteWalker {
 public:
  explicit RouteWalker(const RouteGraph& graph) : graph_(graph), steps_(graph.switches.size()) {
    use_.next_ports.resize(graph.exits.size());
    use_.destinations_by_exit.resize(graph.exits.size());
  }

  RouteUse run() {
    for (destination_ = 0; destination_ < graph_.destinations.size(); ++destination_) {
      defects_.clear();
      for (const uint32_t leaf : graph_.leaves) {
        if (!graph_.sends_to(leaf, graph_.destinations[destination_])) continue;
        if (const uint32_t defect = walk_from(leaf); defect != kNone) defects_[defect].second.push_back(leaf);
      }
      for (const auto& [defect, leaves] : defects_) use_.defects[defect][leaves].push_back(destination_);
    }
    return std::move(use_);
  }

 private:
  struct Step {
    uint32_t destination = kNone;  // for which the rest holds
    uint32_t exit = kNone;
    uint32_t defect = kNone;  // in `defects_`
    bool is_done = false;
  };

  uint32_t add_defect(uint32_t at, TracedPath::End end, uint8_t port = kNoRoute) {
    defects_.push_back({{at, end, port}, {}});
    return static_cast<uint32_t>(defects_.size() - 1);
  }

  // Sets the step's exit, or its defect. Returns the next switch, if there is one.
  uint32_t leave(uint32_t at, Step& step) {
    using End = TracedPath::End;
    const RouteGraph::Switch& here = graph_.switches[at];
    const auto& [lid, host] = graph_.destinations[destination_];
    const auto number = here.table != nullptr ? here.table->port_for(lid) : std::nullopt;
    const auto ends = [&](End end) {
      step.defect = add_defect(at, end, number.value_or(kNoRoute));
      return kNone;
    };
    if (!number) return ends(End::not_read);
    if (*number >= here.exit_count) return ends(End::no_route);
    const RouteGraph::Exit& exit = graph_.exits[step.exit = here.first_exit + *number];
    if (exit.to_switch != kNone || exit.to_host == host) return exit.to_switch;
    if (*number == 0 || exit.port == nullptr) return ends(*number == 0 ? End::wrong_node : End::no_route);
    if (exit.port->is_unexplored()) return ends(End::not_read);
    return ends(exit.port->is_active() && exit.port->peer && !exit.port->peer->node->is_switch()
                    ? End::wrong_node
                    : End::dead_link);
  }

  // Returns the defect that ends the walk, if one does.
  uint32_t walk_from(uint32_t leaf) {
    passed_.clear();
    uint32_t at = leaf;
    while (at != kNone && steps_[at].destination != destination_) {
      passed_.push_back(at);
      at = leave(at, steps_[at] = {destination_});
    }
    if (passed_.empty()) return steps_[leaf].defect;
    uint32_t defect = steps_[at != kNone ? at : passed_.back()].defect;
    if (at != kNone && !steps_[at].is_done) defect = add_loop(at);
    for (const uint32_t number : passed_) {
      Step& step = steps_[number];
      step.defect = defect;
      step.is_done = true;
      if (defect != kNone) continue;
      ++use_.destinations_by_exit[step.exit];
      if (const uint32_t next = graph_.exits[step.exit].to_switch; next != kNone)
        use_.next_ports[step.exit].set(graph_.number_of(steps_[next].exit));
    }
    return defect;
  }

  // Of the loop's switches, the one nearest to the destination sends the packets away from it.
  uint32_t add_loop(uint32_t first) {
    const std::vector<uint32_t>& hops = hops_to(graph_.hosts[graph_.destinations[destination_].host].leaf);
    const uint32_t nearest = *std::ranges::min_element(std::ranges::find(passed_, first), passed_.end(), {},
                                                       [&](uint32_t at) { return std::pair(hops[at], at); });
    return add_defect(nearest, TracedPath::End::loop, graph_.number_of(steps_[nearest].exit));
  }

  const std::vector<uint32_t>& hops_to(uint32_t leaf) {
    const auto [entry, is_new] = hops_by_leaf_.try_emplace(leaf, graph_.switches.size(), kNone);
    std::vector<uint32_t>& hops = entry->second;
    std::vector<uint32_t> queue(is_new ? 1 : 0, leaf);
    hops[leaf] = 0;
    for (size_t next = 0; next < queue.size(); ++next) {
      const RouteGraph::Switch& here = graph_.switches[queue[next]];
      for (const RouteGraph::Exit& exit : std::span(graph_.exits).subspan(here.first_exit, here.exit_count)) {
        if (exit.to_switch == kNone || hops[exit.to_switch] != kNone) continue;
        hops[exit.to_switch] = hops[queue[next]] + 1;
        queue.push_back(exit.to_switch);
      }
    }
    return hops;
  }

  const RouteGraph& graph_;
  RouteUse use_;
  uint32_t destination_ = 0;
  std::vector<Step> steps_;  // by switch
  std::vector<uint32_t> passed_;
  std::vector<std::pair<RouteDefect, std::vector<uint32_t>>>
      defects_;  // each with the leaves that run into it
  std::map<uint32_t, std::vector<uint32_t>> hops_by_leaf_;
};

using SwitchNumbers = std::unordered_map<Guid, uint32_t>;

SwitchNumbers add_switches(RouteGraph& graph, const FabricSnapshot& snapshot) {
  SwitchNumbers numbers;
  for (const Port& port : snapshot.ports) {
    if (!port.self.node->is_switch() || !port.discovered) continue;
    const auto [entry, is_new] = numbers.try_emplace(port.self.node->guid, graph.switches.size());
    if (is_new) {
      const auto table = snapshot.routes.tables.find(entry->first);
      graph.switches.push_back({&port, table != snapshot.routes.tables.end() ? &table->second : nullptr,
                                static_cast<uint32_t>(graph.exits.size())});
    }
    RouteGraph::Switch& here = graph.switches.back();
    here.exit_count = port.self.port + 1U;
    graph.exits.resize(here.first_exit + here.exit_count, {.owner = entry->second});
    graph.exits.back().port = &port;
  }
  return numbers;
}

bool forwards(const Port* port) { return port != nullptr && port->is_active() && !port->is_unexplored(); }

// Null unless the port's cable leads to a switch's port that forwards.
RouteGraph::Exit* far_exit_of(RouteGraph& graph, const SwitchNumbers& numbers, const Port& port) {
  if (!port.peer) return nullptr;
  const PortRef& end = *port.peer;
  const auto found = numbers.find(end.node->guid);
  if (found == numbers.end() || end.port >= graph.switches[found->second].exit_count) return nullptr;
  RouteGraph::Exit& exit = graph.exits[graph.switches[found->second].first_exit + end.port];
  return forwards(exit.port) ? &exit : nullptr;
}

void add_destinations(RouteGraph& graph, const Routes& routes) {
  std::map<Lid, uint32_t> owners;
  for (uint32_t host = 0; host < graph.hosts.size(); ++host) {
    for (const Lid lid : routes.lids_of(*graph.hosts[host].port)) {
      if (!owners.try_emplace(lid, host).second) owners[lid] = kNone;
    }
  }
  for (const RouteGraph::Switch& one : graph.switches) owners.erase(one.first_port->lid);
  for (const auto& [lid, host] : owners) {
    if (host != kNone) graph.destinations.push_back({lid, host});
  }
}

}  // namespace

RouteGraph::RouteGraph(const FabricSnapshot& snapshot) {
  const SwitchNumbers numbers = add_switches(*this, snapshot);
  for (Exit& exit : exits) {
    if (!forwards(exit.port)) continue;
    if (const Exit* far = far_exit_of(*this, numbers, *exit.port)) exit.to_switch = far->owner;
  }
  for (const Port& port : snapshot.ports) {
    Exit* exit = is_of_a_live_host(port) ? far_exit_of(*this, numbers, port) : nullptr;
    if (exit == nullptr) continue;
    exit->to_host = static_cast<uint32_t>(hosts.size());
    hosts.push_back({&port, exit->owner});
    switches[exit->owner].hosts.push_back(exit->to_host);
  }
  for (uint32_t number = 0; number < switches.size(); ++number) {
    if (!switches[number].hosts.empty()) leaves.push_back(number);
  }
  add_destinations(*this, snapshot.routes);
}

std::vector<uint32_t> RouteGraph::path(uint32_t leaf, const Destination& destination) const {
  std::vector<uint32_t> taken;
  for (uint32_t at = leaf; at != kNone; at = exits[taken.back()].to_switch)
    taken.push_back(switches[at].first_exit + switches[at].table->port_for(destination.lid).value_or(0));
  return taken;
}

RouteUse follow_all_routes(const RouteGraph& graph) { return RouteWalker(graph).run(); }

}  // namespace pmad
