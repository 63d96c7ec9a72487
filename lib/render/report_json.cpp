#include "render/report_json.hpp"

#include <string>

namespace pmad {
namespace {

Json guid_json(Guid guid) { return guid == Guid{} ? Json() : Json(to_string(guid)); }

}  // namespace

Json node_json(const Node& node) { return {{"node_guid", guid_json(node.guid)}, {"node", node.name}}; }

Json end_json(const PortRef& end) {
  Json json{{"guid", guid_json(end.guid)}, {"port", end.port}};
  json.update(node_json(*end.node));
  if (end.node->is_listed())
    json["address"] = or_null(end.node->address, [](const Gid& gid) { return to_string(gid); });
  return json;
}

Json findings_json(const std::vector<Finding>& findings) {
  Json list = Json::array();
  for (const Finding& finding : findings) list.push_back(finding_json(finding));
  return list;
}

Json outage_json(const Outage& outage) {
  Json json{{"node", outage.name},
            {"nodes", Json::array()},
            {"switches_beyond", outage.switches_beyond},
            {"hosts_cut_off", outage.hosts_cut_off},
            {"hosts_weakened", outage.hosts_weakened}};
  for (const NodePtr& node : outage.nodes) json["nodes"].push_back(node_json(*node));
  for (const auto& [near, far] : outage.links) {
    Json& link = json["links"].emplace_back(end_json(near));
    link["peer"] = end_json(far);
    link["findings"] = findings_json(outage.effects.at(near));
  }
  return json;
}

void write_json_head(const Json& head, const TextSink& sink) {
  const std::string text = to_text(head);
  sink(std::string_view(text).substr(0, text.size() - 1));
}

}  // namespace pmad
