#include "topology/node_index.hpp"

#include "topology/host_ranges.hpp"
#include "topology/name_forms.hpp"

namespace pmad {
namespace {

// A name without its domain. An address stays whole.
std::string without_domain(std::string name) {
  const std::string_view word = std::string_view(name).substr(0, name.find(' '));
  const size_t dot = word.find('.');
  if (dot != std::string::npos && dot + 1 < word.size() && word[dot + 1] >= 'a')
    name.erase(dot, word.size() - dot);
  return name;
}

}  // namespace

bool is_nameless(std::string_view node_name) { return host_of(node_name).empty(); }

std::string host_key(std::string_view node_name) { return without_domain(name_key(host_of(node_name))); }

std::string node_key(std::string_view node_name) {
  return without_domain(std::string(switch_name(name_key(node_name))));
}

NodeIndex::NodeIndex(const Ports& ports) {
  for (const FabricPort& port : ports) {
    if (!port.discovered) continue;
    const Node& node = *port.self.node;
    NodePorts& its_ports = nodes_[node.guid];
    its_ports.push_back(&port);
    port_owners_.try_emplace(port.self.guid, node.guid);
    if (is_nameless(node.name)) continue;
    if (!node.is_switch) hosts_[host_key(node.name)].push_back(&port);
    if (its_ports.size() > 1) continue;
    // The whole name is kept too, in case only the domain or the model tells two nodes apart.
    for (const std::string& key : {node_key(node.name), name_key(node.name)}) {
      const auto entry = names_.try_emplace(key, node.guid).first;
      if (entry->second != node.guid) entry->second.reset();
    }
  }
}

const NodeIndex::NodePorts& NodeIndex::with_guid(Guid node_or_port) const {
  if (const auto node = nodes_.find(node_or_port); node != nodes_.end()) return node->second;
  const auto owner = port_owners_.find(node_or_port);
  return owner != port_owners_.end() ? nodes_.at(owner->second) : none_;
}

const NodeIndex::NodePorts& NodeIndex::of_host(std::string_view name) const {
  const auto host = hosts_.find(host_key(name));
  return host != hosts_.end() ? host->second : none_;
}

const NodeIndex::NodePorts& NodeIndex::named(std::string_view name) const {
  auto entry = names_.find(name_key(name));
  if (entry == names_.end()) entry = names_.find(node_key(name));
  const std::optional<Guid> guid = entry != names_.end() ? entry->second : std::nullopt;
  return guid ? nodes_.at(*guid) : none_;
}

bool NodeIndex::is_shared(std::string_view name) const {
  const auto entry = names_.find(node_key(name));
  return entry != names_.end() && !entry->second;
}

}  // namespace pmad
