#include "render/page_findings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "render/report_text.hpp"

namespace pmad {
namespace {

PageFinding page_entry(const Report& report, const Subject& subject, const Finding& worst) {
  PageFinding entry{.kind = worst.label(),
                    .severity = worst.severity,
                    .subject = subject.is_cable() ? "" : subject_name(report, subject),
                    .advice = worst.advice()};
  if (report.scope == ScopeKind::faults && subject.is_known()) {
    entry.kind = "known";
    entry.severity = Severity::note;
  }
  if (!subject.outage) {
    for (const PortRef& port : subject.ports) entry.cables.push_back({port});
    if (subject.ports.empty()) entry.cables.push_back({subject.near, subject.far});
    return entry;
  }
  for (const auto& [near, far] : subject.outage->links) entry.cables.push_back({near, far});
  return entry;
}

std::string start_text(const Report& report, Period when) {
  return short_time(when.since, report.window.until, report.zone);
}

// The past has one entry for a subject's faults, with a line for each, and another for its notes.
void add_past(const Report& report, const Subject& subject, std::vector<PageFinding>& entries) {
  if (!subject.faults.empty()) {
    PageFinding& entry = entries.emplace_back(page_entry(report, subject, subject.worst()));
    for (const Incident& incident : subject.faults) {
      entry.periods.push_back(incident.when);
      entry.causes.push_back(fmt::format("{}: {}{}{}", start_text(report, incident.when),
                                         fmt::join(causes_of(incident.findings), ", "),
                                         incident.use ? "; " : "", link_use_text(report, incident.use)));
    }
    if (std::string life = life_text(report, subject); !life.empty()) entry.causes.push_back(std::move(life));
    if (subject.outage) std::ranges::move(reach_of(*subject.outage), std::back_inserter(entry.causes));
  }
  if (!subject.notes.empty())
    entries.emplace_back(page_entry(report, subject, subject.notes.front())).causes =
        causes_of(subject.notes);
}

}  // namespace

std::vector<PageFinding> page_findings(const Report& report) {
  std::vector<PageFinding> entries;
  for (const Subject& subject : report.subjects) {
    if (report.scope == ScopeKind::faults && subject.has_ended()) continue;
    if (report.is_present) {
      entries.emplace_back(page_entry(report, subject, subject.worst())).causes = causes_of(report, subject);
    } else {
      add_past(report, subject, entries);
    }
  }
  for (const FabricEvent& event : report.events) {
    PageFinding& entry = entries.emplace_back(PageFinding{
        .kind = event.kind == FabricEvent::Kind::congestion ? "congested"
                                                            : FabricEvent::kKindNames[raw(event.kind)],
        .subject = event_text(report, event),
        .causes = {start_text(report, event.when)},
        .periods = {event.when}});
    if (event.port) entry.cables.push_back({*event.port, event.peer});
  }
  std::ranges::stable_sort(entries, std::greater(), &PageFinding::severity);
  return entries;
}

}  // namespace pmad
