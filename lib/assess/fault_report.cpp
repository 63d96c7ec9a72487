#include "assess/fault_report.hpp"

#include <algorithm>
#include <map>
#include <memory>
#include <utility>

#include "assess/fault_comments.hpp"
#include "assess/found.hpp"
#include "assess/planned_work.hpp"

namespace pmad {
namespace {

// Work that has outlasted its downtime is a fault.
Subject subject_of(const Fault& fault, const PortNames& name_of, const Comments& comments, WallTime now) {
  const bool is_at_work = !fault.life.closed && is_in_downtime(comments, fault.subject, now);
  std::vector<Found> found;
  for (Finding& finding : fault.findings()) {
    finding.is_planned &= is_at_work;
    finding.severity = finding.is_planned ? Severity::note : Severity::fault;
    found.push_back({fault.subject, std::move(finding)});
  }
  Subject subject = gather(std::move(found), Millis::max(), fault.life.opened).front();
  Life& life = subject.life.emplace(fault.life);
  if (subject.near != fault.subject.near) std::swap(life.modules[0], life.modules[1]);
  name_findings(subject, name_of);
  return subject;
}

// The notes of the sweep's window stay.
void add_open_fault(Subject& shown, Subject whole) {
  shown.life = whole.life;
  // An outage stays open while its node is up and does not answer, and its alert must not end meanwhile.
  if (!shown.is_cable() && (!shown.faults.empty() || whole.faults.empty())) return;
  for (Finding& note : shown.notes) {
    if (note.is_planned) continue;
    if (shown.is_cable() && whole.near != shown.near) note.side = opposite(note.side);
    whole.notes.push_back(std::move(note));
  }
  std::ranges::stable_sort(whole.notes, is_worse);
  shown = std::move(whole);
}

// The ports with a known fault or a downtime. They are exported so that their hosts raise no alert.
std::vector<PortRef> known_ports(const Report& report, const Timeline& timeline) {
  std::vector<PortRef> ports;
  for (const Subject& subject : report.subjects) {
    if (subject.is_known()) std::ranges::move(ends_of(subject), std::back_inserter(ports));
  }
  Comments holding;
  std::ranges::copy_if(timeline.comments, std::back_inserter(holding), [&](const Comment& comment) {
    return comment.is(Comment::Kind::downtime) && comment.holds_at(report.window.until);
  });
  for (const Port& port : report.snapshot->ports) {
    if (!holding.empty() && port.peer && !downtimes_of(holding, {port.self.node, port.peer->node}).empty())
      ports.push_back(port.self);
  }
  std::erase_if(ports,
                [](const PortRef& port) { return port.node->role != Role::adapter || port.guid == Guid{}; });
  std::ranges::sort(ports);
  ports.erase(std::ranges::unique(ports).begin(), ports.end());
  return ports;
}

}  // namespace

void add_followed_faults(Report& report, const Timeline& timeline) {
  const auto whole = [&](const Fault& fault) {
    return subject_of(fault, report.name_of, timeline.comments, timeline.last_round());
  };
  std::map<SubjectKey, size_t> places;
  for (size_t place = 0; const Subject& subject : report.subjects) places[key_of(subject)] = place++;
  for (const bool are_open : {false, true}) {
    for (const auto& [key, fault] : timeline.faults) {
      if (fault.life.closed.has_value() == are_open || fault.life.has_ended_by(Life::End::withdrawn))
        continue;
      const auto place = places.find(key_of(fault.subject));
      Subject* shown = place != places.end() ? &report.subjects[place->second] : nullptr;
      if (are_open && shown == nullptr) {
        report.subjects.push_back(whole(fault));
      } else if (are_open) {
        add_open_fault(*shown, whole(fault));
      } else if (shown != nullptr && !shown->faults.empty() &&
                 shown->faults.back().when.until <= fault.life.closed->time) {
        shown->life = fault.life;
      }
    }
  }
  report.order_subjects();
  report.known_ports = known_ports(report, timeline);
}

RecordState state_of(const TimelineFacts& facts, WallTime now) {
  const WallTime last = facts.watched.back().until;
  return {facts.coverage, last, std::chrono::abs(now - last) > facts.longest_gap};
}

Report report_of_faults(const TimelineFacts& facts, WallTime now, Zone zone) {
  Report report{.scope = ScopeKind::faults,
                .window = {now - 1ms, now},
                .is_present = true,
                .first_round = facts.watched.front().since,
                .zone = zone,
                .snapshot = std::make_shared<FabricSnapshot>(FabricSnapshot{.taken = {.wall = now}}),
                .records = {state_of(facts, now)}};
  Ports ends;
  for (const auto& [key, fault] : facts.faults) {
    for (const PortRef& end : ends_of(fault.subject)) ends.push_back({end});
  }
  report.name_of = PortNames(ends);
  for (const auto& [key, fault] : facts.faults) {
    if (fault.life.closed && now - fault.life.closed->time > kReturnWindow) continue;
    report.subjects.push_back(subject_of(fault, report.name_of, facts.comments, now));
    report.subjects.back().subnet = facts.coverage.subnet;
    if (!fault.life.closed) report.window.since = std::min(report.window.since, fault.life.since);
  }
  report.order_subjects();
  return report;
}

}  // namespace pmad
