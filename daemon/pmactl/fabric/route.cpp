#include <fmt/format.h>

#include <memory>

#include "base/fail.hpp"
#include "fabric/output.hpp"
#include "fabric/sources.hpp"
#include "record/record_access.hpp"
#include "render/outputs.hpp"
#include "sysfs/host_links.hpp"

namespace pmad {
namespace {

int show_route(const Report& report, const RouteOptions& options) {
  write_output("", [&](const TextSink& sink) {
    (options.format == OutputFormat::json ? write_route_json : write_route_text)(report, sink);
  });
  if (!report.gaps.empty())
    fmt::print(stderr,
               "pmactl: that time was not recorded, so these are the routes of the last round before it\n");
  return exit_status_of(report.status());
}

}  // namespace

int route_command(const RouteOptions& options) {
  SweepSettings settings = settings_from(options);
  settings.scope = {ScopeKind::paths, {options.a, options.b}};
  if (options.records.empty() && !options.at) {
    // The whole subnet is swept, because a link's rate is compared with that of similar links.
    settings.phy = PhyReach::none;
    const std::unique_ptr<Source> source =
        open_source(options, {{.wanted = kErrorGroup, .fec_everywhere = true}}, read_clocks());
    return show_route(Sweep(*source, std::move(settings)).next_round(), options);
  }
  OpenRecords records = open_records(options.records, settings.names);
  OpenRecord& record = record_with(records, options.a, {});
  Timeline& timeline = record.timeline;
  const WallTime time =
      options.at ? moment_from("--at", *options.at, read_clocks().wall) : timeline.last_round();
  if (time < timeline.first_round())
    fail("the record begins at {}", iso_8601(timeline.first_round(), local_zone));
  const Question question{
      {time - kRecentWindow, time}, settings.scope, settings.thresholds, false, local_zone};
  return show_route(in_record(record.file, [&] { return assess(timeline, question); }), options);
}

}  // namespace pmad
