#include "page/fabric_index.hpp"

#include <algorithm>

namespace pmad {

// A port belongs to the first cable that names it, so the most certain cables are added first.
FabricIndex::FabricIndex(const Report& report, const std::vector<PageEntry>& entries) {
  const Ports& seen = report.snapshot->ports;
  for (const Port& port : seen) ports[add_port(port.self)].seen = &port;
  for (const bool both_ends_agree : {true, false}) {
    for (const Port& port : seen) {
      if (!port.peer || (far_end_of(seen, port) != nullptr) != both_ends_agree) continue;
      const Port* far = find_port(seen, *port.peer);
      add_cable(CableEnds::of(port.self, port.peer), both_ends_agree || far == nullptr || !far->peer);
    }
  }
  for (const PageEntry& entry : entries) {
    for (const NodePtr& node : entry.nodes) add_node(node);
    for (const CableEnds& ends : entry.cables) {
      IndexedCable& cable = add_cable(ends, ends.second && (report.is_present || report.has_plan));
      cable.worst = std::min(cable.worst, entry.mark);
    }
  }
  for (const CableDetails& details : report.cables) {
    const CableEnds ends = CableEnds::of(details.near, details.far);
    const auto has_counts = [](const EndDetails& end) { return !end.counters.empty(); };
    if (details.far || cable_numbers_.contains(key_for(ends)) || !ports[add_port(details.near)].has_cable ||
        std::ranges::any_of(details.ends, has_counts))
      add_cable(ends, false).details = &details;
  }
  if (report.baseline) add_empty_ports_of_gone_nodes(report.baseline->ports);
  for (const IndexedPort& port : ports) {
    if (!port.has_cable) add_cable({port.ref}, false).is_current = true;
  }
}

FabricIndex::CableKey FabricIndex::key_for(const CableEnds& cable) {
  return cable.second && *cable.second < cable.first ? CableKey{*cable.second, cable.first}
                                                     : CableKey{cable.first, cable.second};
}

size_t FabricIndex::add_node(const NodePtr& node) {
  const auto [entry, is_new] = node_numbers_.try_emplace(PortRef{node}, nodes.size());
  IndexedNode& known = is_new ? nodes.emplace_back(IndexedNode{node}) : nodes[entry->second];
  if (known.node->name != node->name) known.other_names.insert(node->name);
  return entry->second;
}

size_t FabricIndex::add_port(const PortRef& port) {
  const size_t node = add_node(port.node);
  const auto [entry, is_new] = port_numbers_.try_emplace(port, ports.size());
  if (is_new) ports.push_back({{nodes[node].node, port.port, port.guid}, node});
  return entry->second;
}

FabricIndex::IndexedCable& FabricIndex::add_cable(const CableEnds& ends, bool may_be_current) {
  const size_t first = add_port(ends.first);
  const size_t second = ends.second ? add_port(*ends.second) : first;
  const auto [entry, is_new] = cable_numbers_.try_emplace(key_for(ends), cables.size());
  if (!is_new) return cables[entry->second];
  const bool is_current = may_be_current && !ports[first].has_cable && !ports[second].has_cable;
  if (is_current) ports[first].has_cable = ports[second].has_cable = true;
  return cables.emplace_back(
      IndexedCable{first, ends.second ? std::optional(second) : std::nullopt, is_current});
}

// Their other ports are in the outage.
void FabricIndex::add_empty_ports_of_gone_nodes(const Ports& baseline) {
  for (const Port& port : baseline) {
    if (!port.peer && node_numbers_.contains(port.self.whole_node())) add_port(port.self);
  }
}

}  // namespace pmad
