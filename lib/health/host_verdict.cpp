#include "health/host_verdict.hpp"

#include <algorithm>
#include <tuple>

#include "base/fail.hpp"
#include "counters/table.hpp"

namespace pmad {
namespace {

// The caller's clock may be another host's.
constexpr Duration kToleratedSkew = 5s;
constexpr size_t kMaxBurstsListed = 200;

bool is_named_by(const PortPattern& pattern, const PortLabel& port) {
  return pattern.matches(port.device, port.number, port.guid);
}

// One finding for each pattern that names no watched port.
std::vector<Finding> named_in_vain(const Inquiry& inquiry, const Evidence& evidence) {
  std::vector<Finding> findings;
  for (const PortPattern& pattern : inquiry.ports) {
    const auto is_named = [&](const PortLabel& port) { return is_named_by(pattern, port); };
    if (std::ranges::any_of(evidence.watched, is_named, &Evidence::Port::label)) continue;
    findings.push_back(
        std::ranges::any_of(evidence.passed_over, is_named)
            ? Finding{.kind = FindingKind::not_watched, .port = pattern.text()}
            : Finding{.kind = FindingKind::missing, .severity = Severity::fault, .port = pattern.text()});
  }
  return findings;
}

PortSummary summary_of(const Evidence::Port& port, Time start) {
  PortSummary summary{port.label.name(), port.history.link};
  for (const auto& [topic, series] : port.history.series) {
    const uint64_t count = sum_after(series, start).certain;
    if (topic.kind == EventKind::link_down) summary.link_downs = count;
    if (topic.kind == EventKind::errors && !is_routine(topic.counter)) {
      summary.errors = saturating_add(summary.errors, count);
    }
  }
  return summary;
}

void add_port(Verdict& verdict, const Inquiry& inquiry, const Evidence::Port& port, Instant now) {
  const Time start = start_of(inquiry.since, port.history.clock, now);
  if (verdict.ports.empty()) verdict.since = now.wall_of(start);
  verdict.ports.push_back(summary_of(port, start));
  std::vector<Finding> findings;
  if (port.history.observed_at)
    findings =
        judge_host_port(port.label, port.history, port.limits.overridden_by(inquiry.limits), start, now);
  if (!port.is_fresh) findings.push_back({.kind = FindingKind::no_sample});
  for (Finding& finding : findings) {
    finding.port = port.label.name();
    verdict.add(std::move(finding));
  }
}

std::vector<Event> events_after(const History& history, Time start, Time end) {
  std::vector<Event> events;
  for (const auto& [topic, series] : history.series) {
    if (is_routine(topic.counter)) continue;
    auto recent = ending_after(series, start);
    recent = recent.first(recent.size() - std::min(recent.size(), ending_after(series, end).size()));
    const bool comes_in_bursts = topic.kind == EventKind::errors || topic.kind == EventKind::set;
    for (Occurrence& occurrence :
         comes_in_bursts ? in_bursts(recent, kMaxBurstsListed) : Series(recent.begin(), recent.end())) {
      events.push_back({topic, std::move(occurrence)});
    }
  }
  return events;
}

}  // namespace

bool Inquiry::names(const PortLabel& port) const {
  return ports.empty() ||
         std::ranges::any_of(ports, [&](auto& pattern) { return is_named_by(pattern, port); });
}

void Verdict::add(Finding finding) {
  if (finding.severity == Severity::note) return notes.push_back(std::move(finding));
  const auto milder =
      std::ranges::find_if(findings, [&](auto& other) { return other.severity < finding.severity; });
  findings.insert(milder, std::move(finding));
}

Verdict give_verdict(const Inquiry& inquiry, const Evidence& evidence) {
  const Instant now = evidence.now;
  Verdict verdict{.since = now.wall_of(start_of(inquiry.since, {}, now)), .until = now.wall};
  for (const Finding& finding : named_in_vain(inquiry, evidence)) verdict.add(finding);
  for (const Evidence::Port& port : evidence.watched) {
    // A port that has never been seen may well be active.
    const bool is_in_use = port.history.last_active || !port.history.link;
    if (inquiry.ports.empty() ? is_in_use : inquiry.names(port.label)) add_port(verdict, inquiry, port, now);
  }
  if (verdict.since > verdict.until + kToleratedSkew) {
    verdict.add({.kind = FindingKind::bad_window});
  }
  if (verdict.ports.empty() && verdict.findings.empty()) {
    verdict.add({.kind = FindingKind::no_port,
                 .detail = evidence.watched.empty() ? "no RDMA port to check" : "no port has been active"});
  }
  return verdict;
}

EventList list_events(const Inquiry& inquiry, const Evidence& evidence) {
  for (const Finding& finding : named_in_vain(inquiry, evidence)) {
    fail("{}: {}", finding.port,
         finding.is_fault() ? "device or port is missing" : "is not watched; see pmactl doctor");
  }
  const Instant now = evidence.now;
  std::vector<std::pair<Event, const PortLabel*>> found;
  for (const Evidence::Port& port : evidence.watched) {
    if (!inquiry.names(port.label)) continue;
    const Time start = start_of(inquiry.since, port.history.clock, now);
    for (Event& event : events_after(port.history, start, now.time))
      found.emplace_back(std::move(event), &port.label);
  }
  std::ranges::sort(found, {}, [](const auto& entry) {
    return std::tie(entry.first.occurrence.first, entry.second, entry.first.topic);
  });
  EventList list{.cursor = now.time};
  for (const auto& [event, port] : found) {
    const auto& [first, last, count, unwatched, detail] = event.occurrence;
    list.events.push_back({port->name(), std::string(kind_info(event.topic.kind).name), event_text(event),
                           event.topic.counter, detail, count, unwatched, now.wall_of(first),
                           now.wall_of(last)});
  }
  return list;
}

}  // namespace pmad
