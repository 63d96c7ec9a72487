#include <fmt/format.h>

#include <csignal>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "fabric/output.hpp"
#include "fabric/sources.hpp"
#include "os/files.hpp"
#include "os/stop_request.hpp"
#include "page/page.hpp"
#include "render/outputs.hpp"
#include "saved/anonymize.hpp"
#include "saved/json_baseline.hpp"
#include "saved/saved_sweep.hpp"
#include "site/ibnetdiscover_cache.hpp"
#include "sysfs/host_links.hpp"

namespace pmad {
namespace {

FabricSnapshot load_baseline(const std::string& file, Instant now) {
  const std::string text = read_file(file, kMaxSavedSweepSize);
  return (is_saved_sweep(text) ? parse_saved_sweep : parse_json_baseline)(text, file, now);
}

// A saved sweep may be larger than any other plan.
CablingPlan load_cabling_plan(const std::string& file, Instant now) {
  const std::string text = read_file(file, kMaxSavedSweepSize);
  if (is_saved_sweep(text)) return plan_of(parse_saved_sweep(text, file, now), file);
  return parse_plan(text, file);
}

PhyReach phy_reach(const SweepOptions& options) {
  if (options.no_phy || !options.from.empty()) return PhyReach::none;
  if (options.phy) return PhyReach::all;
  return !options.record.empty() && options.repeats() ? PhyReach::slowly : PhyReach::faulty;
}

SweepSettings sweep_settings(const SweepOptions& options, Instant now) {
  SweepSettings settings = settings_from(options);
  settings.subnet = options.subnet;
  suppress(options.suppressed, settings.thresholds);
  if (!options.since.empty()) settings.baseline = load_baseline(settings.baseline_file = options.since, now);
  if (!options.plan.empty()) settings.plan = load_cabling_plan(options.plan, now);
  if (const std::string& cache = options.topology_cache; !cache.empty())
    settings.cache = parse_topology_cache(read_file(cache, kMaxTopologyCacheSize), cache);
  settings.phy = phy_reach(options);
  settings.reads_for_audit = !options.save.empty();
  settings.wants_details = options.format == OutputFormat::html;
  if (options.repeats()) settings.interval = std::chrono::ceil<Millis>(options.interval());
  if (options.record.empty()) return settings;
  RecordLimits& limits = settings.record.emplace(RecordFile{options.record}).limits;
  if (options.record_days) limits.age = 24h * *options.record_days;
  if (options.record_megabytes) limits.bytes = uint64_t{*options.record_megabytes} * 1'000'000;
  return settings;
}

// A table of one round needs no traffic, and mostly no PortXmitWait, which spares most requests.
CounterSet wanted_counters(const SweepOptions& options, const Thresholds& thresholds) {
  const bool is_table = options.format == OutputFormat::text || options.format == OutputFormat::csv;
  const bool is_kept = !options.record.empty() || !options.save.empty();
  if (!is_table || is_kept || options.repeats() || !options.since.empty() || !options.hosts.empty())
    return kAllCounters;
  return (thresholds.contains(kCounters[kXmitWait].name) ? kErrorsAndWait : kErrorGroup) &
         ~options.suppressed;
}

ReadingOptions reading_options(const SweepOptions& options, const Thresholds& thresholds) {
  const AgentChoice choice = options.goes_through_pmad() ? AgentChoice::prefer_pmad : AgentChoice::as_stock;
  ReadingOptions reading{options.route,
                         {.choice = choice, .qp = options.qp},
                         wanted_counters(options, thresholds),
                         !options.no_fec};
  if (options.check && options.goes_through_pmad()) {
    reading.ask_for_verdict = [inquiry = inquiry_of(options, thresholds)](RemoteAgent& agent, const Port&) {
      return ask_host(agent, inquiry);
    };
  }
  return reading;
}

void check_outputs(const SweepOptions& options) {
  if (!options.verdict_window.empty() && !options.goes_through_pmad()) fail("--window needs --agent pmad");
  if (!options.hosts.empty() && !options.record.empty() &&
      (!options.verdict_window.empty() || !options.goes_through_pmad()))
    fail(
        "a record of hosts has each pmad's verdict on the time since the last round, so it takes neither "
        "--window nor --agent standard");
  const bool repeats_on_stdout = options.repeats() && options.output.empty();
  if (options.format == OutputFormat::csv && repeats_on_stdout)
    fail("--csv is one table, so repeating it needs --output");
  if (options.format == OutputFormat::html && repeats_on_stdout)
    fail("--html is one page, so repeating it needs --output");
  if (!options.output.empty()) check_output_file("--output", options.output);
  if (options.save.empty()) return;
  check_output_file("--save", options.save);
  if (!options.output.empty() &&
      fs::weakly_canonical(fs::absolute(options.save)) == fs::weakly_canonical(fs::absolute(options.output)))
    fail("--save and --output name the same file");
}

void write_report(const Report& report, const SweepOptions& options) {
  if (!options.save.empty()) {
    write_output(options.save, [&](const TextSink& sink) {
      options.anonymize ? write_saved_sweep(anonymized(*report.snapshot), sink)
                        : write_saved_sweep(*report.snapshot, sink);
    });
  }
  write_output(options.output, [&](const TextSink& sink) {
    switch (options.format) {
      case OutputFormat::text: return write_sweep_table(report, options.all, sink);
      case OutputFormat::json: return write_sweep_json(report, sink);
      case OutputFormat::csv: return write_sweep_csv(report, options.all, sink);
      case OutputFormat::prometheus: return write_sweep_metrics(report, sink);
      case OutputFormat::html: return write_page(report, "", sink);
    }
  });
}

// A recorder outlasts outputs that cannot be written, and tells each problem once.
class PatientOutput {
 public:
  explicit PatientOutput(std::function<void(const std::string&)> warn) : warn_(std::move(warn)) {}

  bool write(const Report& report, const SweepOptions& options) {
    try {
      write_report(report, options);
      if (!std::exchange(problem_, "").empty()) warn_("the output is written again");
    } catch (const std::system_error& error) {
      if (std::exchange(problem_, error.what()) != error.what()) warn_(problem_ + "; the sweep goes on");
    }
    return problem_.empty();
  }

 private:
  std::function<void(const std::string&)> warn_;
  std::string problem_;
};

}  // namespace

int sweep_command(const SweepOptions& options) {
  const Instant now = read_clocks();
  SweepSettings settings = sweep_settings(options, now);
  check_outputs(options);
  const bool is_recorder = settings.record && options.repeats();
  const auto stop = is_recorder ? std::make_unique<StopRequest>() : nullptr;
  ProgressLine progress;
  ReadingOptions reading = reading_options(options, settings.thresholds);
  reading.progress = [&](size_t done, size_t total) { progress.count(done, total); };
  const std::unique_ptr<Source> source =
      options.hosts.empty()
          ? open_source(options, {reading, options.skip_sl, options.phy, options.no_phy}, now)
          : open_host_list(options, reading, inquiry_of(options, settings.thresholds));
  // A limit on the size of files must end the recording, and not the sweep.
  if (settings.record) std::ignore = std::signal(SIGXFSZ, SIG_IGN);
  settings.warn = [&progress, warn = settings.warn](const std::string& text) {
    progress.show("");
    warn(text);
  };
  PatientOutput output(settings.warn);
  Sweep sweep(*source, std::move(settings));

  bool has_fault = false;
  bool is_partial = false;
  const auto round = [&] {
    progress.show("finding the ports");
    const Report report = sweep.next_round();
    progress.show("");
    if (options.phy && !report.snapshot->has_phy) fail("{} was saved without --phy", options.from);
    sweep.flush_record();
    if (is_recorder) {
      is_partial |= !output.write(report, options);
    } else {
      write_report(report, options);
    }
    write_unread(report, write_error);
    has_fault |= report.faults() > 0;
    is_partial |= !(options.check ? report.is_complete() : report.snapshot->is_complete()) ||
                  sweep.has_failed_to_record();
    for (const std::string& failure :
         options.clear_errors ? sweep.clear_errors() : std::vector<std::string>()) {
      write_error(fmt::format("not cleared: {}\n", printable(failure)));
      is_partial = true;
    }
  };
  options.repeats() ? options.repeat(Clock::now(), round, stop.get()) : round();
  sweep.finish();
  if (options.check && has_fault) return kExitFault;
  return is_partial ? kExitPartial : 0;
}

}  // namespace pmad
