#include <future>
#include <nlohmann/json.hpp>

#include "api/inquiry_json.hpp"
#include "base/text.hpp"
#include "health/health_commands.hpp"
#include "health/remote_target.hpp"
#include "host/verdict_text.hpp"
#include "local/control_client.hpp"
#include "os/fd.hpp"
#include "sysfs/host_links.hpp"

namespace pmad {
namespace {

// The daemon answers within kPatienceWithDaemon, and `check` promises its callers an answer within 3 s.
constexpr std::chrono::seconds kPatienceWithDaemon = 2s;
constexpr Duration kPatienceInAll = 2400ms;

Verdict unknown_because(FindingKind kind, const std::string& text) {
  const WallTime now = read_clocks().wall;
  return {.since = now, .until = now, .findings = {{.kind = kind, .detail = text}}};
}

Verdict find_verdict(const CheckOptions& options) {
  Inquiry inquiry = inquiry_from(options);
  inquiry.limits = limits_from(options);
  if (!options.target.empty()) return RemoteTarget(options).verdict(inquiry);
  std::string failure;
  try {
    return read_verdict(ask_daemon(options.socket, {Command::check, inquiry}, kPatienceWithDaemon));
  } catch (const NoDaemon&) {
    if (options.since || options.until) failure = "no daemon is running, and the window needs its history";
  } catch (const std::runtime_error& error) {
    failure = error.what();
  }
  if (inquiry.until) return unknown_because("no_history"_kind, failure);
  Verdict verdict = verdict_without_daemon(options.socket, inquiry);
  if (failure.empty()) return verdict;
  // This goes before the other unknowns, because it is their cause.
  const auto doubts = std::ranges::find_if_not(verdict.findings, &Finding::is_fault);
  verdict.findings.insert(doubts, {.kind = "no_history"_kind, .detail = failure});
  return verdict;
}

void print_verdict(const Verdict& verdict, const CheckOptions& options) {
  if (options.json) {
    Json json = verdict_json(verdict);
    json["summary"] = trimmed(verdict_line(verdict, local_zone));
    fmt::print("{}\n", to_text(json, 2));
    return;
  }
  fmt::print("{}", (options.nagios ? nagios_line : verdict_line)(verdict, local_zone));
  if (options.verbose) fmt::print("{}", verdict_details(verdict, local_zone));
}

// Status 1 would call the link unhealthy, so no error is left to main().
int report(const Verdict& verdict, const CheckOptions& options) {
  Severity status = Severity::unknown;
  try {
    print_verdict(verdict, options);
    checked(std::fflush(stdout), "cannot write the output");
    status = verdict.severity();
  } catch (const std::system_error& error) {
    fmt::print(stderr, "pmactl: {}\n", error.what());
  }
  if (options.unknown_fails && status == Severity::unknown) status = Severity::fault;
  return options.nagios ? nagios_status(status) : exit_status(status);
}

}  // namespace

int check_command(const CheckOptions& options) {
  // A driver can hang in sysfs, and a file on its server, so the work is on a thread that can be left behind.
  std::future<Verdict> verdict;
  try {
    verdict = std::async(std::launch::async, find_verdict, options);
    // Another host is given the timeouts of -t instead.
    if (options.target.empty() && verdict.wait_for(kPatienceInAll) == std::future_status::timeout) {
      std::_Exit(report(unknown_because("timeout"_kind, "sysfs or a file did not answer in time"), options));
    }
    return report(verdict.get(), options);
  } catch (const std::exception& error) {
    fmt::print(stderr, "pmactl: {}\n", printable(error.what()));
    return report(unknown_because("error"_kind, error.what()), options);
  }
}

}  // namespace pmad
