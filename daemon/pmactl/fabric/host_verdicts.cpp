#include <algorithm>

#include "api/remote_host.hpp"
#include "base/text.hpp"
#include "fabric/sources.hpp"
#include "sysfs/host_links.hpp"

namespace pmad {

Inquiry inquiry_of(const SweepOptions& options, const Thresholds& thresholds) {
  Inquiry inquiry;
  if (!options.verdict_window.empty()) inquiry.since = parse_since(options.verdict_window, local_zone);
  // A host has its own thresholds, which the default file is not to override.
  if (!options.threshold_file.empty()) inquiry.limits.thresholds = thresholds;
  suppress(options.suppressed, inquiry.limits.thresholds);
  return inquiry;
}

Task<std::optional<HostAnswer>> ask_host(RemoteAgent& agent, Inquiry inquiry) {
  try {
    const AskedPorts whole_host{.whole_host = true, .own_notes_only = true};
    auto question = ask_for_verdict(agent, whole_host, inquiry);
    Verdict verdict = co_await question;
    HostAnswer answer{std::move(verdict.findings), verdict.until};
    std::ranges::move(verdict.notes, std::back_inserter(answer.findings));
    for (PortSummary& port : verdict.ports)
      answer.rails.push_back({printable(port.port), std::move(port.model), std::move(port.setup)});
    co_return answer;
  } catch (const CannotInquire&) {
    co_return std::nullopt;
  }
}

}  // namespace pmad
