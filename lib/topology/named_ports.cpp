#include "topology/named_ports.hpp"

#include <algorithm>
#include <set>

#include "base/fail.hpp"
#include "base/text.hpp"

namespace pmad {
namespace {

constexpr size_t kNamesakesShown = 4;

template <typename Fits>
std::vector<const FabricPort*> ports_of_nodes(const Ports& ports, std::optional<uint8_t> number, Fits fits) {
  std::vector<const FabricPort*> found;
  for (const FabricPort& port : ports) {
    const Node& node = *port.self.node;
    if (!fits(node)) continue;
    const bool has_that_port = number && find_port(ports, {node.guid, *number}) != nullptr;
    const bool is_first = found.empty() || found.back()->self.node->guid != node.guid;
    if (has_that_port ? port.self.port == number : is_first || !node.is_switch) found.push_back(&port);
  }
  return found;
}

// One port of each node.
std::vector<const FabricPort*> one_for_each_node(std::vector<const FabricPort*> ports) {
  std::set<Guid> seen;
  std::erase_if(ports, [&](const FabricPort* port) { return !seen.insert(port->self.node->guid).second; });
  return ports;
}

// A host numbers its adapters, so two with one description are in two hosts, such as two "localhost".
bool have_own_descriptions(const std::vector<const FabricPort*>& nodes) {
  std::set<std::string_view> seen;
  return std::ranges::all_of(
      nodes, [&](const FabricPort* port) { return seen.insert(port->self.node->name).second; });
}

}  // namespace

NamedPorts find_named(const Ports& ports, const NodeNames& names, std::string_view name,
                      std::optional<uint8_t> number) {
  NamedPorts named{ports_of_nodes(ports, number, [&](const Node& node) {
    const auto mapped = names.find(node.guid);
    return mapped != names.end() && mapped->second == name;
  })};
  const bool is_mapped = !named.ports.empty();
  if (!is_mapped)
    named.ports = ports_of_nodes(ports, number, [&](const Node& node) { return node.name == name; });
  const bool is_first_word = named.ports.empty();
  if (is_first_word) {
    named.ports = ports_of_nodes(
        ports, number, [&](const Node& node) { return node.name.substr(0, node.name.find(' ')) == name; });
  }

  const auto nodes = one_for_each_node(named.ports);
  const bool are_adapters =
      std::ranges::none_of(nodes, [](const FabricPort* port) { return port->self.node->is_switch; });
  named.is_host = !nodes.empty() && are_adapters && (is_first_word || nodes.size() > 1) &&
                  (is_mapped || have_own_descriptions(nodes));
  if (!named.is_host) require_one_node(named, name);
  std::ranges::stable_partition(named.ports, [](const FabricPort* port) {
    return port->link && port->link->state == PortState::active;
  });
  return named;
}

void require_one_node(const NamedPorts& named, std::string_view name) {
  const auto nodes = one_for_each_node(named.ports);
  if (nodes.size() <= 1) return;
  std::string examples;
  for (const FabricPort* port : std::span(nodes).first(std::min(nodes.size(), kNamesakesShown))) {
    examples += fmt::format("{}LID {} ({})", examples.empty() ? "" : ", ", port->lid,
                            printable(port->self.node->name));
  }
  fail("{} nodes are named \"{}\"; give the LID of one, such as {}", nodes.size(), printable(name), examples);
}

}  // namespace pmad
