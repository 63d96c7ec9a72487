#include <algorithm>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "model/host_ranges.hpp"
#include "model/name_forms.hpp"
#include "page/fabric_json.hpp"

namespace pmad {
namespace {

std::string host_with(const Node& node) {
  return node.role == Role::adapter ? std::string(host_of(node.name)) : "";
}

// An adapter has its own host, and a switch has those that are cabled to it.
std::vector<std::vector<std::string>> hosts_by_node(const FabricIndex& index) {
  std::vector<std::vector<std::string>> hosts(index.nodes.size());
  for (const FabricIndex::IndexedCable& cable : index.cables) {
    const FabricIndex::IndexedPort& first = index.ports[cable.first];
    const std::string host = cable.second ? host_with(*index.ports[*cable.second].ref.node) : "";
    if (cable.is_current && first.ref.node->is_switch() && !host.empty()) hosts[first.node].push_back(host);
  }
  for (size_t number = 0; number < hosts.size(); ++number) {
    if (std::string host = host_with(*index.nodes[number].node); !host.empty())
      hosts[number] = {std::move(host)};
  }
  return hosts;
}

// The forms that a Directory knows, and for a listed host what it calls itself.
std::set<std::string> search_keys(const FabricIndex::IndexedNode& indexed, const PmadFacts* pmad) {
  const Node& node = *indexed.node;
  std::set<std::string> names = indexed.other_names;
  names.insert(node.name);
  names.insert(node.aliases.begin(), node.aliases.end());
  if (node.address) names.insert(to_string(*node.address));
  if (pmad != nullptr && !pmad->host.empty()) names.insert(pmad->host + " " + pmad->port);
  std::set<std::string> keys;
  for (const std::string& name : names) {
    keys.insert({name_key(name), node_key(name)});
    keys.insert(node.is_switch() ? node_key(name.substr(0, name.find('/'))) : host_key(name));
  }
  return keys;
}

}  // namespace

void write_page_nodes(const Report& report, const FabricIndex& index, const TextSink& sink) {
  std::vector<std::vector<std::string>> hosts = hosts_by_node(index);
  std::vector<const PmadFacts*> pmads(index.nodes.size());
  std::vector<bool> is_there(index.nodes.size());
  for (const FabricIndex::IndexedPort& port : index.ports) {
    if (port.seen == nullptr) continue;
    if (port.seen->pmad) pmads[port.node] = port.seen->pmad.get();
    if (port.seen->discovered || port.seen->error.empty()) is_there[port.node] = true;
  }

  Json nodes = Json::array();
  for (size_t number = 0; number < index.nodes.size(); ++number) {
    const Node& node = *index.nodes[number].node;
    const std::string name = report.name_of(node);
    const std::string label = report.name_of.brief(node);
    const std::string host_list = fold_hosts(std::move(hosts[number]));
    std::set<std::string> keys = search_keys(index.nodes[number], pmads[number]);
    for (const std::string& shown : {name, label, node.is_switch() ? "" : host_list})
      keys.erase(name_key(shown));
    keys.erase("");
    nodes.push_back({printable(name), label == name ? "" : printable(label),
                     node.has_guid() ? to_string(node.guid) : "", kRoleNames[raw(node.role)],
                     printable(host_list), is_there[number] ? 1 : 0, keys});
  }
  sink(",\n\"nodes\":" + script_text(nodes));
}

}  // namespace pmad
