#include "subnet/key_clues.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "model/port_names.hpp"

namespace pmad {

Neighbors neighbors_in(const Ports& ports) {
  Neighbors neighbors;
  for (const Port& port : ports) {
    if (port.peer && port.peer->guid != Guid{}) neighbors[{port.self.guid, port.self.port}] = port.peer->guid;
  }
  return neighbors;
}

std::vector<std::string> m_key_clues(const Ports& ports, const MKeys& keys) {
  std::map<std::string, PortList> by_reason;
  for (const Port& port : ports) {
    const auto& to_node = port.self.node->route;
    if (port.unexplored != Unexplored::silent_peer || !port.discovered || !to_node) continue;
    DirectedRoute route = *to_node;
    route.push_back(port.self.port);
    if (const std::string why = keys.why_silent(route); !why.empty()) by_reason[why].push_back(&port);
  }
  std::vector<std::string> clues;
  for (const auto& [why, silent] : by_reason) {
    const std::string others = silent.size() > 1 ? " and " + counted(silent.size() - 1, "other port") : "";
    clues.push_back(
        fmt::format("the node beyond {}{} is silent: {}", PortNames()(silent.front()->self), others, why));
  }
  return clues;
}

bool are_all_agents_silent(const Ports& ports) {
  const auto is_silent = [](const Port& port) {
    return port.discovered && port.agent_failed && port.error.starts_with("no answer");
  };
  return std::ranges::count_if(ports, is_silent) > 1 &&
         std::ranges::none_of(ports, [](const Port& port) { return port.error.empty(); });
}

}  // namespace pmad
