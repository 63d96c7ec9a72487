#include <algorithm>

#include "api/remote_host.hpp"

#include "fabric/sources.hpp"
#include "sysfs/host_links.hpp"

namespace pmad {
namespace {

Task<std::optional<std::vector<Finding>>> ask_host(RemoteAgent& agent, const Inquiry& inquiry) {
  try {
    const AskedPorts whole_host{.whole_host = true};
    auto question = ask_for_verdict(agent, whole_host, inquiry);
    Verdict verdict = co_await question;
    std::ranges::move(verdict.notes, std::back_inserter(verdict.findings));
    co_return std::move(verdict.findings);
  } catch (const CannotInquire&) {
    co_return std::nullopt;
  }
}

}  // namespace

AskForVerdict verdict_question(const SweepOptions& options, const Thresholds& thresholds) {
  if (!options.check || !options.goes_through_pmad()) return {};
  Inquiry inquiry;
  if (!options.verdict_window.empty()) inquiry.since = parse_since(options.verdict_window, local_zone);
  // A host has its own thresholds, which the default file is not to override.
  if (!options.threshold_file.empty()) inquiry.limits.thresholds = thresholds;
  suppress(options.suppressed, inquiry.limits.thresholds);
  return [inquiry](RemoteAgent& agent) { return ask_host(agent, inquiry); };
}

}  // namespace pmad
