#include <memory>
#include <utility>

#include "fabric/output.hpp"
#include "fabric/sources.hpp"
#include "page/page.hpp"
#include "render/outputs.hpp"
#include "sysfs/host_links.hpp"

namespace pmad {

int audit_command(const AuditOptions& options) {
  SweepSettings settings = settings_from(options);
  settings.subnet = options.subnet;
  settings.phy = PhyReach::none;
  settings.is_audit = true;
  if (!options.output.empty()) check_output_file("--output", options.output);
  const std::unique_ptr<Source> source = open_source(options, {.reads_counters = false}, read_clocks());
  ProgressLine progress;
  progress.show("reading the subnet");
  const Report report = Sweep(*source, std::move(settings)).next_round();
  progress.show("");
  write_output(options.output, [&](const TextSink& sink) {
    if (options.format == OutputFormat::json) return write_audit_json(report, sink);
    if (options.format == OutputFormat::prometheus) return write_audit_metrics(report, sink);
    if (options.format == OutputFormat::html) return write_page(report, "", sink);
    write_sweep_table(report, options.all, sink);
  });
  write_unread(report, write_error);
  return exit_status_of(report.status());
}

}  // namespace pmad
