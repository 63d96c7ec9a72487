#include <algorithm>

#include "base/lines.hpp"
#include "output/advice.hpp"
#include "output/page.hpp"
#include "output/record_report.hpp"

namespace pmad {
namespace {

// The fabric at the end of the window, with what each port counted in the window.
Ports ports_with_counts(RecordedFabric& fabric, Period window) {
  Ports ports = fabric.ports_at(std::max(window.until, fabric.watched.front().since));
  const RecordedCounts counts = fabric.counts(window, {});
  for (FabricPort& port : ports) {
    const RecordedLink* status = value_at(fabric.ports.at(port.key()).changes, window.until);
    if (status == nullptr || !status->is_read) continue;
    port.counters.present = kErrorGroup;
    const auto counted = counts.find(port.key());
    if (counted == counts.end()) continue;
    for (const CounterFacts& facts : counted->second) {
      if (const auto counter = find_counter(facts.name))
        port.counters.set(*counter, sum_in(facts.rises, window).possible);
    }
  }
  return ports;
}

class ExplanationFindings {
 public:
  ExplanationFindings(const Explanation& explanation, const RecordedFabric& fabric, Zone zone)
      : explanation_(explanation), fabric_(fabric), zone_(zone) {}

  std::vector<PageFinding> all() const {
    std::vector<PageFinding> findings;
    for (const CableReport& cable : explanation_.cables) {
      if (!cable.incidents.empty()) findings.push_back(of_incidents(cable));
      if (cable.has_gap || !cable.remarks.empty()) findings.push_back(of_remarks(cable));
    }
    for (const FabricEvent& event : explanation_.events) findings.push_back(of_event(event));
    std::ranges::stable_sort(findings, std::greater(), &PageFinding::severity);
    return findings;
  }

 private:
  CableEnd end_of(const NamedPort& port) const {
    const auto [guid, number] = port.key;
    return {.node = std::make_shared<Node>(Node{guid, port.node, fabric_.is_switch(guid)}), .port = number};
  }

  PageFinding about(const CableReport& cable, const Finding& worst) const {
    const bool is_near = worst.side == Side::near;
    return {.kind = std::string(to_string(trouble_of(worst))),
            .severity = worst.severity,
            .cables = {{end_of(is_near ? cable.near : cable.far), end_of(is_near ? cable.far : cable.near)}},
            .advice = advice_for(worst)};
  }

  PageFinding of_incidents(const CableReport& cable) const {
    const Finding& latest = cable.incidents.back().findings.front();
    PageFinding finding = about(cable, latest);
    for (const Incident& incident : cable.incidents) {
      finding.periods.push_back(incident.when);
      finding.causes.push_back(
          fmt::format("{}: {}{}{}", short_time(incident.when.since, explanation_.window.until, zone_),
                      causes_text(incident.findings, latest.side), incident.use ? "; " : "",
                      link_use_text(explanation_, incident.use)));
    }
    return finding;
  }

  PageFinding of_remarks(const CableReport& cable) const {
    const Finding worst = cable.remarks.empty() ? Finding() : cable.remarks.front();
    PageFinding finding = about(cable, worst);
    if (cable.has_gap) {
      finding.severity = Severity::unknown;
      finding.causes.emplace_back("not read for part of the time");
    }
    if (!cable.remarks.empty()) finding.causes.push_back(causes_text(cable.remarks, worst.side));
    return finding;
  }

  PageFinding of_event(const FabricEvent& event) const {
    const bool is_congestion = event.kind == FabricEvent::Kind::congestion;
    PageFinding finding{
        .kind = is_congestion ? "congested" : std::string(FabricEvent::kKindNames[raw(event.kind)]),
        .subject = fabric_event_text(explanation_, event),
        .causes = {short_time(event.when.since, explanation_.window.until, zone_)},
        .periods = {event.when}};
    if (event.port) finding.cables.push_back({end_of(*event.port)});
    return finding;
  }

  const Explanation& explanation_;
  const RecordedFabric& fabric_;
  const Zone zone_;
};

}  // namespace

void write_explanation_page(const Explanation& explanation, RecordedFabric& fabric, const std::string& title,
                            Zone zone, const TextSink& sink) {
  const Period window = explanation.window;
  const Ports ports = ports_with_counts(fabric, window);
  Page page{.ports = ports,
            .faults = explanation.faults(),
            .is_complete = explanation.is_complete(),
            .summary = {fmt::format("{}, from {} to {}", title, iso_8601(window.since, zone),
                                    iso_8601(window.until, zone))},
            .command = "explain",
            .time = window.until,
            .zone = zone,
            .counters_heading = "Counted in the window",
            .findings = ExplanationFindings(explanation, fabric, zone).all(),
            .timeline = Page::Timeline{window, explanation.gaps}};
  const std::string summary = explanation_summary(explanation);
  for (std::string_view rest = summary; !rest.empty();) page.summary.emplace_back(take_line(rest));
  if (explanation.scope == Explanation::Scope::hosts) page.job = explanation.link_ends;
  write_page(page, sink);
}

}  // namespace pmad
