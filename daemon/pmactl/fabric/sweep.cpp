#include <algorithm>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "cable/phy_rounds.hpp"
#include "fabric/fabrics.hpp"
#include "fabric/output.hpp"
#include "health/fabric_causes.hpp"
#include "health/fabric_layout.hpp"
#include "output/sweep_report.hpp"
#include "port/connection.hpp"
#include "port/site_files.hpp"
#include "record/sweep_recorder.hpp"
#include "store/sweep_baseline.hpp"
#include "sysfs/host_links.hpp"

namespace pmad {
namespace {

constexpr size_t kMaxBaselineSize = size_t{512} << 20;

double unix_time_of(Time time) {
  return to_seconds(std::chrono::system_clock::now().time_since_epoch() - (Clock::now() - time));
}

Ports load_baseline(const std::string& file) {
  if (file.empty()) return {};
  const Time now = Clock::now();
  return parse_baseline(read_file(file, kMaxBaselineSize), file, now, unix_time_of(now));
}

std::optional<CablingPlan> load_cabling_plan(const std::string& file) {
  if (file.empty()) return std::nullopt;
  return parse_plan(read_file(file, kMaxPlanSize), file);
}

Thresholds thresholds_from(const Options& options) {
  Thresholds thresholds = load_error_thresholds(options.threshold_file);
  suppress(options.suppressed, thresholds);
  return thresholds;
}

class SweepCommand {
 public:
  explicit SweepCommand(const Options& options)
      : options_(options),
        baseline_(load_baseline(options.since)),
        cabling_plan_(load_cabling_plan(options.plan)),
        criteria_{.thresholds = thresholds_from(options),
                  .since = options.since.empty() ? nullptr : &baseline_},
        ask_for_verdict_(verdict_question(options, criteria_.thresholds)),
        fabric_(options.hosts.empty() ? open_subnet(options) : open_host_list(options)),
        known_(fabric_->expected_ports()) {
    if (!options.verdict_window.empty() && !ask_for_verdict_) fail("--window needs --agent pmad");
    if (options.csv && options.repeats() && options.output.empty())
      fail("--csv is one table, so repeating it needs --output");
    if (options.html && options.repeats() && options.output.empty())
      fail("--html is one page, so repeating it needs --output");
    if (!options.output.empty()) check_output_file(options.output);
    if (!options.record.empty()) recorder_.emplace(options, *fabric_);
    if (!options.since.empty()) history_.add_baseline(baseline_, read_clocks());
  }

  int run() {
    if (options_.repeats()) {
      repeat(options_, Clock::now(), [&] { next_round(); });
    } else {
      next_round();
    }
    if (options_.check && found_fault_) return kExitFault;
    return partial_ ? kExitPartial : 0;
  }

 private:
  // A table of one round needs no traffic, and mostly no PortXmitWait, which spares most requests.
  CounterSet wanted() const {
    if (recorder_ || options_.json || options_.prometheus || options_.repeats() ||
        criteria_.since != nullptr || !options_.hosts.empty())
      return kAllCounters;
    if (options_.html) return kAllCounters;
    const bool judges_waiting = criteria_.thresholds.contains(kCounters[kXmitWait].name);
    return (judges_waiting ? kErrorsAndWait : kErrorGroup) & ~options_.suppressed;
  }

  SweepPlan plan() const {
    const AgentChoice choice =
        options_.sweeps_through_pmad() ? AgentChoice::prefer_pmad : AgentChoice::as_stock;
    return {options_.route,
            {.choice = choice, .qp = options_.named_qp()},
            wanted(),
            !options_.no_fec,
            ask_for_verdict_};
  }

  Round sweep() {
    ProgressLine progress;
    progress.show("finding the ports");
    SweepPlan shown = plan();
    shown.progress = [&](size_t done, size_t total) { progress.count(done, total); };
    return fabric_->sweep(known_, shown);
  }

  void next_round() {
    Round round = sweep();
    expect_cables(round);
    phy_.read(fabric_->router(), round, criteria_.since != nullptr ? baseline_ : known_);
    report(round);
    partial_ |= !round.is_complete() || (options_.check && !round.why_not_discovered.empty());
    if (options_.clear_errors) clear(round.ports);
    known_ = std::move(round.ports);
    criteria_.previous = &known_;
  }

  // Gives ports that are down the cables of the baseline and the plan. The first round shows whether those
  // files are of this fabric at all.
  void expect_cables(Round& round) {
    const bool is_first = criteria_.previous == nullptr;
    if (is_first && criteria_.since != nullptr) check_same_fabric(baseline_, round.ports, options_.since);
    remember_cables(round.ports, baseline_);
    criteria_.plan = nullptr;
    if (!cabling_plan_ || !round.why_not_discovered.empty()) return;

    MatchedPlan matched = match_plan(*cabling_plan_, round.ports, baseline_);
    if (is_first) check_same_fabric(matched, round.ports, options_.plan);
    if (matched.remarks != matched_plan_.remarks) {
      for (const std::string& remark : matched.remarks) fmt::print(stderr, "{}\n", remark);
    }
    matched_plan_ = std::move(matched);
    criteria_.plan = &matched_plan_;
    expect_planned_cables(round.ports, matched_plan_);
  }

  void report(Round& round) {
    const Instant now = read_clocks();
    if (recorder_) {
      recorder_->add_round(round, known_, history_, criteria_, now);
      partial_ |= recorder_->has_failed();
    } else {
      history_.add_round(round.ports, now);
    }
    // The hour before the window counts towards the limits of an hour.
    if (criteria_.since == nullptr) history_.forget_before(now.wall - kRecentWindow - 1h);
    std::vector<CableFinding> findings =
        judge_cables(round.ports, round.verdicts, history_, criteria_, now.wall);
    find_causes(findings, round.ports, criteria_);
    const SweepReport report{round, criteria_, std::move(findings), options_.sweeps_through_pmad(),
                             unix_time_of(round.began + round.took / 2)};
    phy_.read_tickets(fabric_->router(), round.ports, report.findings);
    found_fault_ |= std::ranges::any_of(report.findings, &CableFinding::is_fault);
    partial_ |=
        options_.check && std::ranges::count(report.findings, Severity::unknown, &CableFinding::severity) > 0;
    write_output(options_.output, [&](const TextSink& sink) {
      if (options_.json) return write_json(report, sink);
      if (options_.html) return write_sweep_page(report, local_zone, sink);
      if (options_.csv) return write_csv(report, options_.all_ports, sink);
      return options_.prometheus ? metrics_.write(report, sink)
                                 : write_table(report, options_.all_ports, sink);
    });
    write_gaps(round, [](std::string_view line) { fmt::print(stderr, "{}", line); });
  }

  void clear(Ports& ports) {
    for (const std::string& failure : fabric_->clear_errors(ports, plan())) {
      fmt::print(stderr, "not cleared: {}\n", printable(failure));
      partial_ = true;
    }
  }

  const Options& options_;
  const Ports baseline_;
  const std::optional<CablingPlan> cabling_plan_;
  MatchedPlan matched_plan_;
  Criteria criteria_;
  const AskForVerdict ask_for_verdict_;
  const std::unique_ptr<Fabric> fabric_;
  Ports known_;  // from the cache, and then from the last round
  FabricHistory history_;
  std::optional<SweepRecorder> recorder_;
  PhyRounds phy_{options_};
  bool found_fault_ = false;
  bool partial_ = false;
  SweepMetrics metrics_;
};

}  // namespace

int sweep_command(const Options& options) { return SweepCommand(options).run(); }

}  // namespace pmad
