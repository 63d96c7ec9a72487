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

Json life_json(const Subject& subject) {
  if (!subject.life) return {};
  const Life& life = *subject.life;
  const auto closing_json = [](const Life::Closing& closing) {
    return Json{{"by", Life::kEndNames.at(raw(closing.cause))}, {"time", wall_json(closing.time)}};
  };
  return {{"id", life.id},
          {"since", wall_json(life.since)},
          {"closed", or_null(life.closed, closing_json)},
          {"known", or_null(life.known, comment_json)}};
}

Json comment_json(const Comment& comment) {
  return {{"id", comment.id},
          {"kind", Comment::kKindNames.at(raw(comment.kind))},
          {"subject", comment.subject},
          {"author", comment.author},
          {"comment", comment.text},
          {"written", wall_json(comment.written)},
          {"since", comment.has_period() ? wall_json(comment.when.since) : Json()},
          {"until", comment.has_period() ? wall_json(comment.when.until) : Json()},
          {"deleted", comment.is_deleted},
          {"changed", or_null(comment.changed, wall_json)},
          {"changed_by", name_or_null(comment.changed_by)}};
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
