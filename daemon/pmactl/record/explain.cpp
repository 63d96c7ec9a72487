#include <cstdio>
#include <set>
#include <thread>

#include "assess/assess.hpp"
#include "assess/fault_report.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "fabric/output.hpp"
#include "model/host_ranges.hpp"
#include "model/joined_reports.hpp"
#include "model/name_forms.hpp"
#include "os/fd.hpp"
#include "page/page.hpp"
#include "port/site_files.hpp"
#include "record/record_access.hpp"
#include "record/record_commands.hpp"
#include "record/record_faults.hpp"
#include "render/outputs.hpp"
#include "site/slurm_job.hpp"
#include "sysfs/host_links.hpp"

namespace pmad {
namespace {

std::vector<JobRun> ask_sacct(const std::string& job) {
  // NOLINTNEXTLINE(bugprone-command-processor): the command holds nothing of the user's but digits, + and _
  FILE* pipe = popen(sacct_command(job).c_str(), "re");
  if (pipe == nullptr) fail("cannot run sacct: {}", error_text());
  std::string output;
  for (int byte = 0; (byte = std::fgetc(pipe)) != EOF;) output += static_cast<char>(byte);
  if (pclose(pipe) != 0)
    fail("sacct failed; without it, name the job's hosts and times with -w, --since and --until");
  return parse_sacct(output, job);
}

// Empty if the question is about the time up to now.
std::optional<WallTime> asked_end(const ExplainOptions& options, WallTime now, const JobRun* run) {
  if (options.until) return moment_from("--until", *options.until, now);
  if (run != nullptr && run->end) return *run->end + 1s;  // sacct drops the fraction
  return std::nullopt;
}

// It gives up on a recorder whose rounds have stopped.
void await_round(const std::string& file, WallTime end) {
  for (;; std::this_thread::sleep_for(200ms)) {
    const Database database = open_record_to_read(file);
    const TimelineFacts facts = read_rounds(database);
    const WallTime now = read_clocks().wall;
    if (facts.watched.empty() || state_of(facts, now).is_stale || reading_began(database) >= end) return;
    if (end - now > facts.longest_gap)
      fail("--wait is for the next round, and {} is later", iso_8601(end, local_zone));
  }
}

// A fabric or a cable is not asked about the time before the record began, unless --since says so.
Period window_from(const ExplainOptions& options, const Timeline& timeline, WallTime now, WallTime until,
                   const JobRun* run) {
  Period window{timeline.first_round(), until};
  if (options.since) {
    window.since = moment_from("--since", *options.since, now);
  } else if (run != nullptr) {
    window.since = run->start;
  } else if (options.hosts) {
    window.since = window.until - 1h;
  } else {
    window.since = std::min(window.since, window.until - 1ms);
    if (!options.node) window.since = std::max(window.since, window.until - (24h * 7));
  }
  if (window.since >= window.until && !options.until) window.until = now;
  if (window.since >= window.until)
    fail("the window would end at {}, which is not after its start at {}{}",
         iso_8601(window.until, local_zone), iso_8601(window.since, local_zone),
         window.since == now ? "\npmactl faults says what is wrong now" : "");
  return window;
}

std::string title_of(const ExplainOptions& options, const FabricScope& scope, const Report& report) {
  if (report.asked_port != nullptr) return "The cable at " + report.name_of(report.asked_port->self);
  if (scope.kind == ScopeKind::fabric) return "The whole fabric";
  return (options.job ? fmt::format("Job {} on ", *options.job) : "Hosts ") + fold_hosts(scope.names);
}

std::string run_line(const JobRun& run) {
  return printable(fmt::format("job {} on {}, {} to {}", run.id, shortened(fold_hosts(run.hosts), 60),
                               iso_8601(run.start, local_zone),
                               run.end ? iso_8601(*run.end, local_zone) : "now")) +
         '\n';
}

bool has_ever_had(const Timeline& timeline, const std::vector<std::string>& hosts) {
  std::set<std::string> keys;
  for (const std::string& host : hosts) keys.insert(host_key(host));
  const auto is_asked = [&](const std::string& name) { return keys.contains(host_key(name)); };
  return std::ranges::any_of(timeline.nodes,
                             [&](const auto& node) { return is_asked(node.second.back().value->name); }) ||
         std::ranges::any_of(timeline.listed, [&](const auto& entry) {
           return is_asked(entry.first.node->name) || is_asked(entry.second.host);
         });
}

// The record of a subnet that has none of the hosts is left out of the answer.
Report ask_records(const ExplainOptions& options, const std::vector<OpenRecord*>& records, Question question,
                   WallTime now, const JobRun* run) {
  WallTime present = WallTime::max();
  for (const OpenRecord* record : records) present = std::min(present, record->timeline.present(now));
  std::vector<Report> reports;
  for (OpenRecord* record : records) {
    Timeline& timeline = record->timeline;
    question.window = window_from(options, timeline, now,
                                  asked_end(options, now, run).value_or(options.wait ? now : present), run);
    Report report = in_record(record->file, [&] { return assess(timeline, question); });
    RecordState& state = report.records.emplace_back(state_of(timeline, now));
    state.has_gaps = !report.gaps.empty();
    if (state.coverage.subnet.empty()) state.coverage.subnet = record->file;
    for (Subject& subject : report.subjects) subject.subnet = timeline.coverage.subnet;
    const bool has_a_say = question.scope.kind != ScopeKind::hosts || report.hosts > 0 ||
                           has_ever_had(timeline, question.scope.names);
    if (has_a_say || (reports.empty() && record == records.back())) reports.push_back(std::move(report));
  }
  return join_reports(std::move(reports));
}

// Writes one explanation, and returns its exit status. `run` is null unless a job was asked about.
int answer(const ExplainOptions& options, const std::vector<OpenRecord*>& records, Question question,
           WallTime now, const JobRun* run, const TextSink& sink) {
  if (run != nullptr) question.scope = {ScopeKind::hosts, run->hosts};
  const Report report = ask_records(options, records, question, now, run);
  if (options.format == OutputFormat::json) {
    write_explain_json(report, run != nullptr ? run->id : "", sink);
  } else if (options.format == OutputFormat::html) {
    write_page(report, title_of(options, question.scope, report), sink);
  } else {
    if (run != nullptr) sink(run_line(*run));
    write_explain_text(report, options.all, sink);
  }
  return exit_status_of(report.status());
}

}  // namespace

int explain_command(const ExplainOptions& options) {
  const NodeNames names = load_node_names(options.node_name_map);
  Question question{.thresholds = load_error_thresholds(options.threshold_file),
                    .zone = local_zone,
                    .wants_details = options.format == OutputFormat::html};
  if (!options.output.empty()) check_output_file("--output", options.output);
  if (options.node) question.scope = {ScopeKind::cable, {*options.node}, options.port};
  if (options.hosts) question.scope = {ScopeKind::hosts, expand_hosts(*options.hosts)};
  if (options.hosts && question.scope.names.empty()) fail("-w names no host");
  const std::vector<JobRun> runs = options.job ? ask_sacct(*options.job) : std::vector<JobRun>();
  if (options.format == OutputFormat::html && runs.size() > 1)
    fail("job {} has {} runs, and --html is one page; name one with -w, --since and --until", runs.front().id,
         runs.size());

  const WallTime now = read_clocks().wall;
  WallTime end = runs.empty() ? asked_end(options, now, nullptr).value_or(now) : WallTime();
  for (const JobRun& run : runs) end = std::max(end, asked_end(options, now, &run).value_or(now));
  for (const std::string& file : options.wait ? record_files(options.records) : std::vector<std::string>())
    in_record(file, [&] { await_round(file, end); });

  OpenRecords records = open_records(options.records, names);
  std::vector<OpenRecord*> asked;
  for (OpenRecord& record : records) asked.push_back(&record);
  if (options.node) asked = {&record_with(records, *options.node, options.port)};
  int status = 0;
  write_output(options.output, [&](const TextSink& sink) {
    if (runs.empty()) status = answer(options, asked, question, now, nullptr, sink);
    for (const JobRun& run : runs)
      status = std::max(status, answer(options, asked, question, now, &run, sink));
  });
  return status;
}

}  // namespace pmad
