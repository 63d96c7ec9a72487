#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "assess/assess.hpp"
#include "assess/cable_details.hpp"
#include "assess/fault_comments.hpp"
#include "assess/fault_life.hpp"
#include "assess/fault_report.hpp"
#include "base/text.hpp"
#include "fabric/output.hpp"
#include "model/joined_reports.hpp"
#include "page/page.hpp"
#include "port/site_files.hpp"
#include "record/record_access.hpp"
#include "record/record_commands.hpp"
#include "record/record_faults.hpp"
#include "render/outputs.hpp"
#include "render/report_text.hpp"
#include "sysfs/host_links.hpp"

namespace pmad {
namespace {

// A record of an earlier version has no faults. These are the ones that its recorder would open on an
// upgrade.
TimelineFacts with_last_hours_faults(const Database& database, const std::string& file) {
  RecordReader timeline(database);
  const WallTime end = timeline.last_round();
  const Report report =
      assess(timeline, {{std::max(end - kRecentWindow, timeline.first_round() - 1ms), end}});
  timeline.latest = report.snapshot;
  timeline.latest_round = {end - 1ms, end};
  follow_faults(timeline, report);
  timeline.coverage.subnet = file;
  return std::move(static_cast<TimelineFacts&>(timeline));
}

// Only a page needs the whole fabric, for its map.
Report faults_in(const std::string& file, const NodeNames& names, bool with_fabric, WallTime now) {
  const Database database = open_record_to_read(file);
  TimelineFacts facts = read_fault_facts(database);
  if (facts.watched.empty()) fail("{} holds no round yet", file);
  if (facts.coverage.subnet.empty()) facts = with_last_hours_faults(database, file);
  for (auto& [key, fault] : facts.faults) fault.name_nodes(names);
  apply_comments(facts.faults, facts.comments, now, facts.longest_gap);
  Report report = report_of_faults(facts, now, local_zone);
  if (!with_fabric) return report;
  RecordReader timeline(database);
  timeline.name_nodes(names);
  add_fabric_of_faults(report, timeline);
  return report;
}

void write_drain_list(const Report& report, const TextSink& sink) {
  for (const std::string& host : write_hosts_to_drain(report, sink))
    write_error(fmt::format("pmactl: \"{}\" has a fault, and is left out because that is no host's name\n",
                            printable(host)));
}

}  // namespace

int faults_command(const FaultsOptions& options) {
  const NodeNames names = load_node_names(options.node_name_map);
  if (!options.output.empty()) check_output_file("--output", options.output);
  const WallTime now = read_clocks().wall;
  std::vector<Report> reports;
  for (const std::string& file : record_files(options.records))
    reports.push_back(
        in_record(file, [&] { return faults_in(file, names, options.format == OutputFormat::html, now); }));
  const Report report = join_reports(std::move(reports));
  write_output(options.output, [&](const TextSink& sink) {
    if (options.drain) return write_drain_list(report, sink);
    if (options.format == OutputFormat::json) return write_faults_json(report, sink);
    if (options.format == OutputFormat::csv) return write_faults_csv(report, sink);
    if (options.format == OutputFormat::html) return write_page(report, "", sink);
    write_faults_text(report, options.all, sink);
  });
  // These have no summary, and an empty list must not pass for a healthy fabric.
  if ((options.drain || options.format == OutputFormat::csv) && !report.is_complete())
    write_error("pmactl: " + summary_text(report));
  return exit_status_of(report.status());
}

}  // namespace pmad
