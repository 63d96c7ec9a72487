#include <algorithm>

#include "health/fabric_causes.hpp"
#include "output/advice.hpp"
#include "output/page.hpp"
#include "output/sweep_report.hpp"

namespace pmad {
namespace {

PageFinding page_finding(const CableFinding& cable) {
  PageFinding finding{.kind = std::string(to_string(cable.trouble)),
                      .severity = cable.severity(),
                      .subject = cable.is_about_node() ? cable.port->self.node->name : "",
                      .causes = causes_of(cable),
                      .advice = advice_for(cable.findings.front())};
  if (!cable.outage) {
    finding.cables.push_back({cable.port->self, cable.port->peer});
    return finding;
  }
  for (const auto& [near, far] : cable.outage->links) finding.cables.push_back({near, far});
  return finding;
}

}  // namespace

void write_sweep_page(const SweepReport& report, Zone zone, const TextSink& sink) {
  const size_t faults = std::ranges::count_if(report.findings, &CableFinding::is_fault);
  const bool is_complete =
      report.round.is_complete() && report.round.why_not_discovered.empty() &&
      std::ranges::count(report.findings, Severity::unknown, &CableFinding::severity) == 0;
  Page page{.ports = report.round.ports,
            .faults = faults,
            .is_complete = is_complete,
            .summary = summary_of(report),
            .command = "sweep",
            .time = WallTime{std::chrono::round<Millis>(report.unix_time * 1s)},
            .zone = zone,
            .counters_heading = "Since the last reset"};
  std::ranges::transform(report.findings, std::back_inserter(page.findings), page_finding);
  write_page(page, sink);
}

}  // namespace pmad
