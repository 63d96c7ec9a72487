#include "api/remote_host.hpp"
#include "base/text.hpp"
#include "fabric/fabrics.hpp"
#include "sysfs/host_links.hpp"

namespace pmad {
namespace {

Trouble trouble_for(Health status) {
  if (status == Health::unhealthy) return Trouble::unhealthy;
  return status == Health::unknown ? Trouble::unknown : Trouble::warning;
}

Task<std::optional<HostFindings>> ask_host(RemoteAgent& agent, const Inquiry& inquiry) {
  try {
    const Subject whole_host{.whole_host = true};
    auto question = ask_for_verdict(agent, whole_host, inquiry);
    const Verdict verdict = co_await question;
    HostFindings findings;
    for (const Finding& finding : verdict.findings) {
      findings.push_back({trouble_for(finding.status), printable(finding.port), find_counter(finding.counter),
                          printable(finding.text)});
    }
    co_return findings;
  } catch (const CannotInquire&) {
    co_return std::nullopt;
  }
}

}  // namespace

AskForVerdict verdict_question(const Options& options, const Thresholds& thresholds) {
  if (!options.check || !options.sweeps_through_pmad()) return {};
  Inquiry inquiry;
  if (!options.verdict_window.empty()) inquiry.since = parse_since(options.verdict_window, local_zone);
  // A host has its own thresholds, which the default file is not to override.
  if (!options.threshold_file.empty()) inquiry.limits.thresholds = thresholds;
  return [inquiry](RemoteAgent& agent) { return ask_host(agent, inquiry); };
}

}  // namespace pmad
