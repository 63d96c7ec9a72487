#include "subnet/reachable.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace pmad {
namespace {

// An armed port already receives.
bool blocks_traffic(const Port& port) { return port.link && port.link->state < PortState::armed; }

bool carries_traffic(const Ports& ports, const Port& port) {
  if (!port.peer || blocks_traffic(port)) return false;
  const Port* far = find_port(ports, *port.peer);
  return far == nullptr || !blocks_traffic(*far);
}

bool is_on_local_node(const Port& port) {
  const auto& route = port.self.node->route;
  return port.discovered && route && route->empty();
}

// The local node, and the switches that packets from it can get to.
std::set<Guid> forwarding_nodes(const Ports& ports, Guid local_node) {
  std::multimap<Guid, Guid> next_switches;
  for (const Port& port : ports) {
    if (port.peer && port.peer->node->is_switch() && carries_traffic(ports, port))
      next_switches.emplace(port.self.node->guid, port.peer->node->guid);
  }
  std::set reached{local_node};
  for (std::vector pending{local_node}; !pending.empty();) {
    const auto [first, last] = next_switches.equal_range(pending.back());
    pending.pop_back();
    for (auto next = first; next != last; ++next) {
      if (reached.insert(next->second).second) pending.push_back(next->second);
    }
  }
  return reached;
}

}  // namespace

void rule_out_unreachable(Ports& ports) {
  const auto is_in_doubt = [](const Port& port) {
    return !port.discovered || (port.is_up() && blocks_traffic(port));
  };
  const auto local = std::ranges::find_if(ports, is_on_local_node);
  if (local == ports.end() || std::ranges::none_of(ports, is_in_doubt)) return;

  const std::set<Guid> reached = forwarding_nodes(ports, local->self.node->guid);
  for (Port& port : ports) {
    const bool is_reached =
        port.self.node->is_switch()
            ? reached.contains(port.self.node->guid)
            : (is_on_local_node(port) && !blocks_traffic(port)) ||
                  (port.peer && reached.contains(port.peer->node->guid) && carries_traffic(ports, port));
    if (!is_reached && port.error.empty()) port.error = "no active link leads to it";
  }
}

bool may_be_reachable(const Ports& ports, Lid lid) {
  const auto owner =
      std::ranges::find_if(ports, [&](const Port& port) { return port.discovered && port.lid == lid; });
  if (owner != ports.end()) return owner->error.empty();
  // It may be where discovery could not look, or on a port that did not give its LID.
  return std::ranges::none_of(ports, &Port::discovered) || std::ranges::any_of(ports, [](const Port& port) {
           return port.is_unexplored() || (port.discovered && !port.link && !port.error.empty());
         });
}

}  // namespace pmad
