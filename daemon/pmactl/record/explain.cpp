#include <cstdio>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "fabric/output.hpp"
#include "os/fd.hpp"
#include "output/record_report.hpp"
#include "port/site_files.hpp"
#include "record/record_access.hpp"
#include "sysfs/host_links.hpp"
#include "topology/host_ranges.hpp"
#include "topology/slurm_job.hpp"

namespace pmad {
namespace {

constexpr size_t kMostJobRuns = 64;

std::vector<JobRun> ask_sacct(const std::string& job) {
  // NOLINTNEXTLINE(cert-env33-c): the command holds nothing of the user's but digits, + and _
  FILE* pipe = popen(sacct_command(job).c_str(), "re");
  if (pipe == nullptr) fail("cannot run sacct: {}", error_text());
  std::string output;
  for (int byte = 0; (byte = std::fgetc(pipe)) != EOF;) output += static_cast<char>(byte);
  if (pclose(pipe) != 0)
    fail("sacct failed; without it, name the job's hosts and times with -w, --since and --until");
  std::vector<JobRun> runs = parse_sacct(output, job);
  if (runs.size() > kMostJobRuns)
    fail("job {} has {} runs; ask for one task, such as {}", job, runs.size(), runs.front().id);
  return runs;
}

// A fabric or a cable is not asked about the time before the record began, unless --since says so.
Period window_from(const RecordFlags& flags, const RecordedFabric& fabric, WallTime now, const JobRun* run) {
  Period window{fabric.watched.front().since, fabric.present(now)};
  if (run != nullptr && run->end) window.until = *run->end + 1s;  // sacct drops the fraction
  if (flags.until) window.until = moment_from("--until", *flags.until, now);
  if (flags.since) {
    window.since = moment_from("--since", *flags.since, now);
  } else if (run != nullptr) {
    window.since = run->start;
  } else if (flags.hosts) {
    window.since = window.until - 1h;
  } else {
    window.since = std::min(window.since, window.until - 1ms);
    if (!flags.node) window.since = std::max(window.since, window.until - (24h * 7));
  }
  if (window.since >= window.until && !flags.until) window.until = now;
  if (window.since >= window.until)
    fail("the window would end at {}, which is not after its start at {}", iso_8601(window.until, local_zone),
         iso_8601(window.since, local_zone));
  return window;
}

PortKey asked_port(const RecordFlags& flags, const RecordedFabric& fabric, const ExplainQuestion& question) {
  const std::string name = flags.node.value_or("");
  const Ports ports = fabric.ports_at(std::max(question.window.until, fabric.watched.front().since));
  const std::vector<const FabricPort*> found = ports_called(ports, question.mapped_names, name, flags.port);
  if (found.front()->self.node->is_switch && !flags.port)
    fail("\"{}\" is a switch: give the port's number too", name);
  if (found.size() > 1)
    fail("\"{0}\" has {1} ports: name one, such as '{2}' {3}, or ask about the host with -w {0}", name,
         found.size(), found.front()->self.node->name, found.front()->self.port);
  return found.front()->key();
}

std::string title_of(const RecordFlags& flags, const ExplainQuestion& question) {
  if (flags.node && question.port)
    return fmt::format("The cable at {} port {}", *flags.node, question.port->second);
  if (question.hosts.empty()) return "The whole fabric";
  return (flags.job ? fmt::format("Job {} on ", *flags.job) : "Hosts ") + fold_hosts(question.hosts);
}

std::string run_line(const JobRun& run) {
  return printable(fmt::format("job {} on {}, {} to {}", run.id, shortened(fold_hosts(run.hosts), 60),
                               iso_8601(run.start, local_zone),
                               run.end ? iso_8601(*run.end, local_zone) : "now")) +
         '\n';
}

// Prints one explanation, and returns its exit status. `run` is null unless a job was asked about.
int answer(const Options& options, const RecordFlags& flags, RecordedFabric& fabric, ExplainQuestion question,
           const JobRun* run) {
  question.window = window_from(flags, fabric, read_clocks().wall, run);
  if (run != nullptr) question.hosts = run->hosts;
  if (flags.node) question.port = asked_port(flags, fabric, question);
  const Explanation explanation = explain(fabric, question);
  write_output("", [&](const TextSink& sink) {
    if (options.json) return write_explanation_json(explanation, run != nullptr ? run->id : "", sink);
    if (options.html)
      return write_explanation_page(explanation, fabric, title_of(flags, question), local_zone, sink);
    if (run != nullptr) sink(run_line(*run));
    sink(explanation_text(explanation, local_zone, flags.all));
  });
  if (explanation.faults() > 0) return kExitFault;
  return explanation.is_complete() ? 0 : kExitPartial;
}

}  // namespace

int explain_command(const Options& options, const RecordFlags& flags) {
  ExplainQuestion question{.mapped_names = load_node_names(options.node_name_map),
                           .thresholds = record_thresholds(options)};
  if (flags.hosts) question.hosts = expand_hosts(*flags.hosts);
  if (flags.hosts && question.hosts.empty()) fail("-w names no host");
  const std::vector<JobRun> runs = flags.job ? ask_sacct(*flags.job) : std::vector<JobRun>();
  if (options.html && runs.size() > 1)
    fail("job {} has {} runs, and --html is one page; name one with -w, --since and --until", runs.front().id,
         runs.size());

  return with_record(flags, [&](RecordedFabric& fabric) {
    int status = runs.empty() ? answer(options, flags, fabric, question, nullptr) : 0;
    for (const JobRun& run : runs) status = std::max(status, answer(options, flags, fabric, question, &run));
    return status;
  });
}

}  // namespace pmad
