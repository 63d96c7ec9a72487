#include <algorithm>
#include <string>

#include "json/link_json.hpp"
#include "render/outputs.hpp"
#include "render/report_json.hpp"

namespace pmad {
namespace {

Json period_json(Period period) {
  return {{"since", wall_json(period.since)}, {"until", wall_json(period.until)}};
}

Json link_use_json(const LinkUse& use) {
  return {{"certainty", LinkUse::kCertaintyNames[raw(use.certainty)]},
          {"hosts", use.certainty == LinkUse::Certainty::routed ? Json(use.hosts) : Json()}};
}

Json subject_json(const Subject& subject) {
  Json json = subject.is_cable()
                  ? Json{{"ends", Json::array({end_json(subject.near), or_null(subject.far, end_json)})}}
                  : node_json(*subject.near.node);
  if (subject.belongs) json["belongs"] = end_json(*subject.belongs);
  if (subject.outage) json.update(outage_json(*subject.outage));
  json["subnet"] = name_or_null(subject.subnet);
  json["life"] = life_json(subject);
  json["use"] = or_null(subject.use, link_use_json);
  json["always_read"] =
      !subject.outage && std::ranges::count(subject.notes, "unread"_kind, &Finding::kind) == 0;
  json["faults"] = Json::array();
  for (const Incident& incident : subject.faults) {
    json["faults"]
        .emplace_back(period_json(incident.when))
        .update({{"lasts", incident.lasts},
                 {"use", or_null(incident.use, link_use_json)},
                 {"number_in_30_days", incident.ordinal},
                 {"findings", findings_json(incident.findings)}});
  }
  json["notes"] = findings_json(subject.notes);
  return json;
}

Json cable_change_json(const CableChange& change) {
  Json json{{"change", CableChange::kKindNames.at(raw(change.kind))}, {"serial", change.serial}};
  if (change.kind == CableChange::Kind::rising) {
    json.update({{"earlier_raw_ber", change.old_raw_ber}, {"raw_ber", change.raw_ber}});
    return json;
  }
  json["earlier_serial"] = name_or_null(change.old_serial);
  if (change.old_port) {
    json["from"] = end_json(*change.old_port);
    json["from"]["faults"] = change.old_faults;
  }
  return json;
}

Json restarts_json(const RestartGroup& restarts) {
  Json json = period_json(restarts.when);
  json["hosts"] = restarts.hosts;
  return json;
}

Json event_json(const FabricEvent& event) {
  Json json{{"kind", FabricEvent::kKindNames[raw(event.kind)]}};
  json.update(period_json(event.when));
  if (event.port) json["port"] = end_json(*event.port);
  if (event.peer) json["far_end"] = end_json(*event.peer);
  if (event.replaced) json["replaced"] = end_json(*event.replaced);
  if (event.link) json["link"] = link_json(*event.link);
  if (event.cable) json["cable"] = cable_change_json(*event.cable);
  if (event.count) json["count"] = *event.count;
  if (event.usual) json.update({{"usual", *event.usual}, {"leaves", event.leaves}});
  if (event.comment) json["comment"] = comment_json(*event.comment);
  if (event.share) json["share_waiting"] = *event.share;
  if (event.use) json["use"] = link_use_json(*event.use);
  return json;
}

}  // namespace

void write_explain_json(const Report& report, const std::string& job, const TextSink& sink) {
  Json head = period_json(report.window);
  head.update({{"job", name_or_null(job)},
               {"faults", report.faults()},
               {"complete", report.is_complete()},
               {"switches_seen", !report.lacks_switches()},
               {"links", report.links.size()},
               {"hosts", report.hosts},
               {"unknown_hosts", report.unknown_hosts}});
  write_json_head(head, sink);
  write_json_list("not_recorded", report.gaps, period_json, sink);
  write_json_list(
      "nodes", report.subjects,
      [](const Subject& one) { return one.is_cable() ? Json() : subject_json(one); }, sink);
  write_json_list(
      "cables", report.subjects,
      [](const Subject& one) { return one.is_cable() ? subject_json(one) : Json(); }, sink);
  write_json_list("restarts", report.restarts, restarts_json, sink);
  write_json_list("events", report.events, event_json, sink);
  sink("}\n");
}

}  // namespace pmad
