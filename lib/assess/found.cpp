#include "assess/found.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace pmad {
namespace {

// A later finding replaces an earlier one about the same thing. If their periods overlap, it gets both.
void merge_finding(std::vector<Finding>& into, Finding finding) {
  const auto same =
      std::ranges::find_if(into, [&](const Finding& other) { return is_about_the_same(finding, other); });
  if (same == into.end()) return into.push_back(std::move(finding));
  if (const auto earlier = same->period; earlier && finding.period && overlap(*earlier, *finding.period))
    finding.period = hull_of(*earlier, *finding.period);
  *same = std::move(finding);
}

Period period_or_now(const Finding& finding, WallTime now) {
  return finding.period.value_or(Period{now - 1ms, now});
}

// The order in which they replace each other.
auto lateness(const Finding& finding, WallTime now) {
  return std::pair(finding.lasts, period_or_now(finding, now).until);
}

std::vector<Finding> merged(std::vector<Finding> findings, WallTime now) {
  std::ranges::stable_sort(findings, {}, [&](const Finding& finding) { return lateness(finding, now); });
  std::vector<Finding> left;
  for (Finding& finding : findings) merge_finding(left, std::move(finding));
  std::ranges::stable_sort(left, is_worse);
  return left;
}

void turn_round(Subject& subject) {
  if (!subject.far) return;
  std::swap(subject.near, *subject.far);
  for (Finding& note : subject.notes) note.side = opposite(note.side);
  for (Incident& incident : subject.faults) {
    for (Finding& finding : incident.findings) finding.side = opposite(finding.side);
  }
}

Subject subject_of(const std::vector<Found*>& found, Millis quiet, WallTime now) {
  Subject subject = std::ranges::max(found, {}, [&](const Found* one) {
                      return std::tuple(one->subject.belongs.has_value(), one->finding.severity,
                                        lateness(one->finding, now));
                    })->subject;
  std::vector<Finding> faults;
  subject.ports.clear();
  for (Found* one : found) {
    auto& [about, finding] = *one;
    subject.ports.insert(subject.ports.end(), about.ports.begin(), about.ports.end());
    if (subject.is_cable() && about.near != subject.near) finding.side = opposite(finding.side);
    (finding.is_fault() ? faults : subject.notes).push_back(std::move(finding));
  }
  std::ranges::sort(subject.ports);
  subject.ports.erase(std::ranges::unique(subject.ports).begin(), subject.ports.end());
  subject.faults = incidents_of(std::move(faults), quiet, now);
  subject.notes = merged(std::move(subject.notes), now);
  if (subject.worst().kind != "miswired"_kind) subject.belongs.reset();
  if (subject.worst().side == Side::far) turn_round(subject);
  return subject;
}

void name_ends(std::vector<Finding>& findings, const std::string& near, const std::string& far) {
  for (Finding& finding : findings) {
    if (finding.port.empty()) finding.port = finding.side == Side::near ? near : far;
    finding.far_end = finding.side == Side::near ? far : near;
  }
}

std::string near_name(const Subject& subject, const PortNames& name_of) {
  if (subject.outage) return subject.outage->name;
  return subject.kind == Subject::Kind::subnet ? name_of(*subject.near.node) : name_of(subject.near);
}

}  // namespace

void name_findings(Subject& subject, const PortNames& name_of) {
  const std::string near = near_name(subject, name_of);
  const std::string far = subject.far ? name_of(*subject.far) : "";
  name_ends(subject.notes, near, far);
  for (Incident& incident : subject.faults) name_ends(incident.findings, near, far);
  if (!subject.outage) return;
  auto outage = std::make_shared<Outage>(*subject.outage);
  for (const auto& [first, second] : outage->links)
    name_ends(outage->effects[first], name_of(first), name_of(second));
  subject.outage = outage;
}

bool is_about_the_same(const Finding& a, const Finding& b) {
  const bool is_of_the_link = a.is_of_the_link() || (a.host_text.empty() && a.kind == "unread"_kind);
  return a.kind == b.kind && a.counter == b.counter && a.port == b.port && a.host_text == b.host_text &&
         (!a.subnet || a.detail == b.detail) && (a.side == b.side || is_of_the_link);
}

std::vector<Incident> incidents_of(std::vector<Finding> faults, Millis quiet, WallTime now) {
  std::ranges::stable_sort(faults, {}, [&](const Finding& fault) { return period_or_now(fault, now).since; });
  std::vector<Incident> incidents;
  for (Finding& fault : faults) {
    const Period when = period_or_now(fault, now);
    if (incidents.empty() || when.since - incidents.back().when.until > quiet) incidents.push_back({when});
    Incident& incident = incidents.back();
    incident.when = hull_of(incident.when, when);
    incident.lasts |= fault.lasts;
    incident.findings.push_back(std::move(fault));
  }
  for (Incident& incident : incidents) incident.findings = merged(std::move(incident.findings), now);
  return incidents;
}

std::vector<Subject> gather(std::vector<Found> found, Millis quiet, WallTime now) {
  std::map<SubjectKey, std::vector<Found*>> by_subject;
  for (Found& one : found) by_subject[key_of(one.subject)].push_back(&one);
  std::vector<Subject> subjects;
  subjects.reserve(by_subject.size());
  for (auto& [key, its_own] : by_subject) subjects.push_back(subject_of(its_own, quiet, now));
  return subjects;
}

}  // namespace pmad
