#include "json/link_json.hpp"
#include "output/cable_news_report.hpp"
#include "output/finding_json.hpp"
#include "output/record_report.hpp"

namespace pmad {
namespace {

Json period_json(Period period) {
  return {{"since", wall_json(period.since)}, {"until", wall_json(period.until)}};
}

Json named_port_json(const NamedPort& port) {
  return {{"node", port.node}, {"guid", to_string(port.key.first)}, {"port", port.key.second}};
}

Json link_use_json(const LinkUse& use) {
  return {{"certainty", LinkUse::kCertaintyNames[raw(use.certainty)]},
          {"hosts", use.certainty == LinkUse::Certainty::routed ? Json(use.hosts) : Json()}};
}

Json cable_findings_json(const CableReport& cable, const std::vector<Finding>& findings) {
  const auto name_of = [](const NamedPort& port) {
    return fmt::format("{} port {}", port.node, port.key.second);
  };
  Json list = Json::array();
  for (Finding finding : findings) {
    finding.port = name_of(finding.side == Side::near ? cable.near : cable.far);
    finding.far_end = name_of(finding.side == Side::near ? cable.far : cable.near);
    list.push_back(finding_json(finding));
  }
  return list;
}

Json cable_report_json(const CableReport& cable) {
  Json faults = Json::array();
  for (const Incident& incident : cable.incidents) {
    Json& fault = faults.emplace_back(period_json(incident.when));
    fault["lasts"] = incident.lasts;
    fault["use"] = or_null(incident.use, link_use_json);
    fault["number_in_30_days"] = incident.ordinal;
    fault["findings"] = cable_findings_json(cable, incident.findings);
  }
  return {{"ends", Json::array({named_port_json(cable.near), named_port_json(cable.far)})},
          {"use", or_null(cable.use, link_use_json)},
          {"always_read", !cable.has_gap},
          {"faults", std::move(faults)},
          {"notes", cable_findings_json(cable, cable.remarks)}};
}

Json fabric_event_json(const FabricEvent& event) {
  Json json{{"kind", FabricEvent::kKindNames[raw(event.kind)]}};
  json.update(period_json(event.when));
  if (event.port) json["port"] = named_port_json(*event.port);
  if (event.peer) json["far_end"] = named_port_json(*event.peer);
  if (event.link) json["link"] = link_json(*event.link);
  if (event.cable) json["cable"] = cable_news_json(*event.cable);
  if (event.count) json["count"] = *event.count;
  if (event.share) json["share_waiting"] = *event.share;
  if (event.use) json["use"] = link_use_json(*event.use);
  return json;
}

// A large fabric has tens of thousands of entries, so they are written one by one.
void write_json_list(std::string_view name, const auto& entries, const auto& entry_json,
                     const TextSink& sink) {
  sink(fmt::format(",\"{}\":[", name));
  for (const auto& entry : entries) sink((&entry == entries.data() ? "" : ",") + to_text(entry_json(entry)));
  sink("]");
}

}  // namespace

void write_explanation_json(const Explanation& explanation, const std::string& job, const TextSink& sink) {
  Json head = period_json(explanation.window);
  head["job"] = name_or_null(job);
  head["faults"] = explanation.faults();
  head["complete"] = explanation.is_complete();
  head["links"] = explanation.link_ends.size();
  head["hosts"] = explanation.hosts;
  head["unknown_hosts"] = explanation.unknown_hosts;
  const std::string text = to_text(head);
  sink(std::string_view(text).substr(0, text.size() - 1));
  write_json_list("not_recorded", explanation.gaps, period_json, sink);
  write_json_list("cables", explanation.cables, cable_report_json, sink);
  write_json_list("events", explanation.events, fabric_event_json, sink);
  sink("}\n");
}

}  // namespace pmad
