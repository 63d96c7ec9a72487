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

Verdict verdict_from_sysfs(Inquiry inquiry) {
  Evidence evidence{.now = read_clocks()};
  for (const DeviceInfo& device : describe_devices()) {
    for (const PortInfo& info : device.ports) {
      Evidence::Port port{.label = label_of(device, info), .is_fresh = true};
      if (info.unservable) evidence.passed_over.push_back(port.label);
      const bool is_wanted =
          inquiry.ports.empty() ? is_watched_by_default(device) : inquiry.names(port.label);
      if (info.unservable || !is_wanted) continue;
      port.history.observe({.now = evidence.now, .link = link_of(read_link(info.id))});
      // Nothing says which ports have been active, so one that has a physical link is taken to be in use.
      if (port.history.link && port.history.link->state != LinkState::down)
        port.history.last_active = port.history.link;
      evidence.watched.push_back(std::move(port));
    }
  }
  inquiry.since = 0ms;
  Verdict verdict = give_verdict(inquiry, evidence);
  verdict.has_history = false;
  return verdict;
}

Verdict find_verdict(const Options& options, const HealthFlags& flags) {
  const Inquiry inquiry = inquiry_from(options, flags, kDefaultWindow);
  if (!options.target.empty()) return RemoteTarget(options, flags).verdict(inquiry);
  std::string failure;
  try {
    return read_verdict(ask_daemon(options.socket, {Command::check, inquiry}, kPatienceWithDaemon));
  } catch (const NoDaemon&) {
    if (flags.since) failure = "no daemon is running, and --since needs its history";
  } catch (const std::runtime_error& error) {
    failure = error.what();
  }
  Verdict verdict = verdict_from_sysfs(inquiry);
  if (!failure.empty()) verdict.add({.kind = FindingKind::no_history, .detail = failure});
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
