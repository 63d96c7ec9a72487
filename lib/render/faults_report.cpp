// The list of open faults as text, JSON and CSV.
#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "csv/csv.hpp"
#include "render/cable_rows.hpp"
#include "render/host_groups.hpp"
#include "render/outputs.hpp"
#include "render/report_json.hpp"
#include "render/report_text.hpp"

namespace pmad {
namespace {

std::vector<Subject> open_faults(std::vector<Subject> subjects) {
  std::erase_if(subjects, [](const Subject& subject) { return subject.has_ended(); });
  return subjects;
}

Json serial_json(const Life::Module& module) {
  return {{"serial", name_or_null(module.serial)}, {"part", name_or_null(module.part)}};
}

Json fault_json(const Report& report, const Subject& subject) {
  const Life life = subject.life.value_or(Life{});
  Json json = life_json(subject);
  json.erase("closed");
  json.update({{"subnet", subject.subnet},
               {"kind", life.series.label},
               {"subject", subject.is_cable() ? "cable" : "node"},
               {"causes", causes_of(report, subject)},
               {"advice", name_or_null(std::string(subject.worst().advice()))}});
  if (subject.is_cable()) {
    json["ends"] = Json::array({end_json(subject.near), or_null(subject.far, end_json)});
    json["ends"][0].update(serial_json(life.modules[0]));
    if (subject.far) json["ends"][1].update(serial_json(life.modules[1]));
  } else {
    json.update(node_json(*subject.near.node));
  }
  if (subject.belongs) json["belongs"] = end_json(*subject.belongs);
  if (subject.outage) json.update(outage_json(*subject.outage));
  json["findings"] = findings_json(subject.findings());
  return json;
}

Json record_json(const RecordState& record) {
  const Coverage& coverage = record.coverage;
  return {{"subnet", coverage.subnet},
          {"last_round", wall_json(record.last_round)},
          {"stale", record.is_stale},
          {"links", coverage.links},
          {"cables_in_doubt", coverage.cables_in_doubt},
          {"ports_unread", coverage.ports_unread},
          {"ports_unexplored", coverage.ports_unexplored},
          {"why_not_discovered", name_or_null(coverage.why_not_discovered)}};
}

std::vector<std::string> ticket_end(const Subject& subject, const PortRef& end, const Life::Module& module) {
  return {subject.outage ? subject.outage->name : end.node->name,
          subject.is_cable() ? std::to_string(end.port) : "",
          end.node->has_guid() ? to_string(end.node->guid) : "", module.serial, module.part};
}

std::vector<std::string> ticket_cells(const Report& report, const Subject& subject) {
  const Life life = subject.life.value_or(Life{});
  std::vector<std::string> cells{subject.subnet, std::to_string(life.id),
                                 subject.is_known() ? "known" : "open", life.series.label,
                                 iso_8601(life.since, report.zone)};
  const auto add = [&](const std::vector<std::string>& more) {
    cells.insert(cells.end(), more.begin(), more.end());
  };
  add(ticket_end(subject, subject.near, life.modules[0]));
  add(subject.far ? ticket_end(subject, *subject.far, life.modules[1]) : std::vector<std::string>(5));
  std::vector<std::string> causes = causes_of(subject.findings());
  if (subject.outage) std::ranges::move(reach_of(*subject.outage), std::back_inserter(causes));
  const Comment known = life.known.value_or(Comment{});
  add({fmt::format("{}", fmt::join(causes, ", ")), std::string(subject.worst().advice()),
       life.known ? iso_8601(known.when.until, report.zone) : "", known.author, known.text});
  return cells;
}

}  // namespace

void write_faults_text(const Report& report, bool all, const TextSink& sink) {
  const std::vector<Subject> subjects = open_faults(all ? report.subjects : one_for_each_event(report));
  std::vector<CableRow> rows;
  std::vector<const Finding*> advised;
  const bool are_hosts =
      std::ranges::all_of(subjects, [](const Subject& one) { return one.near.node->is_listed(); });
  if (!subjects.empty()) rows.push_back({"", "PORT", are_hosts ? "HOST" : "CABLED TO", {"CAUSE"}});
  for (const Subject& subject : subjects) {
    rows.push_back(cable_row(report, subject, all));
    if (report.records.size() > 1) rows.back().causes.push_back("in " + printable(subject.subnet));
    if (subject.needs_action()) advised.push_back(&subject.worst());
  }
  write_cable_rows(rows, sink);
  sink(advice_text(advised) + summary_text(report));
}

void write_faults_json(const Report& report, const TextSink& sink) {
  write_json_head({{"time", wall_json(report.window.until)},
                   {"open", report.faults()},
                   {"complete", report.is_complete()}},
                  sink);
  write_json_list("records", report.records, record_json, sink);
  write_json_list(
      "faults", open_faults(report.subjects),
      [&](const Subject& subject) { return fault_json(report, subject); }, sink);
  sink("}\n");
}

void write_faults_csv(const Report& report, const TextSink& sink) {
  sink(
      "subnet,id,state,kind,since,node_a,port_a,guid_a,serial_a,part_a,node_b,port_b,guid_b,serial_b,part_b,"
      "causes,advice,known_until,author,comment\n");
  for (const Subject& subject : open_faults(report.subjects)) {
    std::vector<std::string> cells = ticket_cells(report, subject);
    std::ranges::transform(cells, cells.begin(), csv_cell);
    sink(fmt::format("{}\n", fmt::join(cells, ",")));
  }
}

}  // namespace pmad
