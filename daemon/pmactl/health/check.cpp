#include <future>
#include <nlohmann/json.hpp>

#include "api/inquiry_json.hpp"
#include "base/text.hpp"
#include "health/health_commands.hpp"
#include "health/remote_target.hpp"
#include "local/control_client.hpp"
#include "os/fd.hpp"
#include "output/verdict_text.hpp"
#include "sysfs/host_links.hpp"

namespace pmad {
namespace {

// The daemon waits less than the first for its samples, and callers are promised an answer within 3 s.
constexpr std::chrono::seconds kPatienceWithDaemon = 2s;
constexpr Duration kPatienceInAll = 2400ms;

Verdict unknown_because(FindingKind kind, const std::string& text) {
  const WallTime now = read_clocks().wall;
  return {.since = now, .until = now, .findings = {{.kind = kind, .detail = text}}};
}

// A pmad that does not know `until` would judge up to the present.
Verdict as_asked(Verdict verdict, const Inquiry& inquiry) {
  if (!inquiry.until || verdict.has_ended) return verdict;
  return unknown_because(FindingKind::no_history, "that pmad is too old for --until");
}

Verdict find_verdict(const Options& options, const HealthFlags& flags) {
  const Inquiry inquiry = inquiry_from(options, flags);
  if (!options.target.empty()) return as_asked(RemoteTarget(options, flags).verdict(inquiry), inquiry);
  std::string failure;
  try {
    return as_asked(read_verdict(ask_daemon(options.socket, {Command::check, inquiry}, kPatienceWithDaemon)),
                    inquiry);
  } catch (const NoDaemon&) {
    if (flags.since || flags.until) failure = "no daemon is running, and the window needs its history";
  } catch (const std::runtime_error& error) {
    failure = error.what();
  }
  if (inquiry.until) return unknown_because(FindingKind::no_history, failure);
  Verdict verdict = verdict_without_daemon(options.socket, inquiry);
  if (failure.empty()) return verdict;
  // Among doubts, this one is the cause.
  const auto doubts = std::ranges::find_if_not(verdict.findings, &Finding::is_fault);
  verdict.findings.insert(doubts, {.kind = FindingKind::no_history, .detail = failure});
  return verdict;
}

void print_verdict(const Verdict& verdict, const Options& options, const HealthFlags& flags) {
  if (options.json) {
    Json json = verdict_json(verdict);
    json["summary"] = trimmed(verdict_line(verdict, local_zone));
    fmt::print("{}\n", to_text(json, 2));
    return;
  }
  fmt::print("{}", (flags.nagios ? nagios_line : verdict_line)(verdict, local_zone));
  if (flags.verbose) fmt::print("{}", verdict_details(verdict, local_zone));
}

// Status 1 would call the link unhealthy, so no error is left to main().
int report(const Verdict& verdict, const Options& options, const HealthFlags& flags) {
  Severity status = Severity::unknown;
  try {
    print_verdict(verdict, options, flags);
    checked(std::fflush(stdout), "cannot write the output");
    status = verdict.severity();
  } catch (const std::system_error& error) {
    fmt::print(stderr, "pmactl: {}\n", error.what());
  }
  if (flags.unknown_fails && status == Severity::unknown) status = Severity::fault;
  return flags.nagios ? nagios_status(status) : exit_status(status);
}

}  // namespace

int check_command(const Options& options, const HealthFlags& flags) {
  // A driver can hang in sysfs, and a file on its server, so the work is on a thread that can be left behind.
  std::future<Verdict> verdict;
  try {
    verdict = std::async(std::launch::async, find_verdict, options, flags);
    // Another host is given the timeouts of -t instead.
    if (options.target.empty() && verdict.wait_for(kPatienceInAll) == std::future_status::timeout) {
      std::_Exit(report(unknown_because(FindingKind::timeout, "sysfs or a file did not answer in time"),
                        options, flags));
    }
    return report(verdict.get(), options, flags);
  } catch (const std::exception& error) {
    fmt::print(stderr, "pmactl: {}\n", printable(error.what()));
    return report(unknown_because(FindingKind::error, error.what()), options, flags);
  }
}

}  // namespace pmad
