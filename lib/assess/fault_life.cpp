#include "assess/fault_life.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <set>
#include <utility>

#include "assess/fault_comments.hpp"
#include "assess/fault_evidence.hpp"
#include "assess/fault_levels.hpp"
#include "assess/found.hpp"
#include "assess/machines.hpp"
#include "assess/planned_work.hpp"
#include "judge/measures.hpp"

namespace pmad {
namespace {

// A boot can still explain a finding for this long.
constexpr Millis kRevisionTime = kBootTime + kLinkUpTime;

constexpr Millis kHostAwayTime = 15min;

std::string label_as_fault(Finding finding) {
  finding.severity = Severity::fault;
  return std::string(finding.label());
}

// Returns the finding as a fault stores it: with its side relative to `near`, and without port names.
Finding as_kept(Finding finding, const Subject& subject, const PortRef& near) {
  if (subject.is_cable() && subject.near != near) finding.side = opposite(finding.side);
  if (!finding.is_of_another_port) finding.port.clear();
  finding.far_end.clear();
  return finding;
}

// With the present names and links, and a cable with `near` first.
Subject without_findings(const Subject& shown, const PortRef& near) {
  Subject subject{shown.kind, shown.near, shown.far, shown.belongs, shown.outage, shown.ports};
  subject.host_away = shown.host_away;
  if (subject.far && subject.near != near) std::swap(subject.near, *subject.far);
  return subject;
}

// A host with one cable may be off for hours. Only its return shows that a restart caused the errors.
bool waits_for_link(const Finding& count, const Fault& fault, WallTime now) {
  return std::ranges::any_of(fault.recent, [&](const Finding& down) {
    return is_counted_in(count, down) &&
           (down.lasts || now - down.period.value_or(Period{}).until < kRevisionTime);
  });
}

void add_settled(Fault& fault, Finding finding) {
  std::erase_if(fault.settled, [&](const Finding& old) { return is_about_the_same(old, finding); });
  finding.lasts = false;
  fault.settled.push_back(std::move(finding));
}

void settle(Fault& fault, WallTime now) {
  for (const Finding& finding : fault.recent) {
    const Period when = finding.period.value_or(Period{fault.life.opened, fault.life.opened});
    if (finding.lasts || !needs_evidence(finding, fault) || waits_for_link(finding, fault, now) ||
        now - (finding.row().is_state ? when.until : when.since) < kRevisionTime)
      continue;
    add_settled(fault, finding);
  }
}

// The alert for a host's link that is down is only a warning, and fires only after kHostAwayTime. A link that
// is back sooner has flapped, so its series gets a label that pages. The same holds if errors show up later.
void relabel_host_link(Fault& fault, bool is_worse) {
  SeriesKey& series = fault.life.series;
  if (series.label != "down" || !series.far || series.far->node->is_switch()) return;
  for (const Finding& finding : fault.recent) {
    const bool is_down = finding.kind == "not_active"_kind;
    const bool has_flapped = is_down && !finding.lasts && needs_evidence(finding, fault) &&
                             fault.last_lasted - fault.life.since < kHostAwayTime;
    if (has_flapped) series.label = label_as_fault({.kind = "link_down"_kind});
    if (is_worse && !is_down) series.label = label_as_fault(finding);
  }
}

// Moving a bad cable to another port does not repair it. The fault follows the cable, and keeps its ID and
// its time series.
Fault moved_to(Fault fault, const std::array<PortRef, 2>& ends) {
  fault.subject = {.near = ends[0], .far = ends[1]};
  for (const Finding& finding : std::exchange(fault.recent, {})) {
    if (is_damage(finding)) add_settled(fault, finding);
  }
  fault.clean = {};
  return fault;
}

class FaultFollower {
 public:
  FaultFollower(Timeline& timeline, const Report& report)
      : timeline_(timeline), report_(report), now_(timeline.last_round()) {}

  void run() {
    apply_comments(timeline_.faults, timeline_.comments, now_, timeline_.longest_gap);
    close_repaired();
    for (auto& [key, fault] : timeline_.faults) {
      if (fault.life.closed || !fault.subject.outage) continue;
      for (const NodePtr& node : fault.subject.outage->nodes) outages_[PortRef{node}] = &fault;
    }
    for (const Subject& subject : report_.subjects) take(subject);
    for (auto& [key, fault] : timeline_.faults) {
      if (fault.life.closed) continue;
      if (!updated_.contains(&fault) && !is_out_of_sight(fault)) update(fault, {});
      if (in_doubt_.contains(key)) {
        for (Fault::CleanTraffic& clean : fault.clean) clean.reading.reset();
      } else if (!fault.life.closed && count_clean_traffic(fault, timeline_)) {
        close_fault(fault, {Life::End::clean_traffic, now_});
      }
    }
    apply_comments(timeline_.faults, timeline_.comments, now_, timeline_.longest_gap);
  }

 private:
  void close_repaired() {
    std::vector<Fault> moved;
    for (auto& [key, fault] : timeline_.faults) {
      const auto cause = fault.life.closed ? std::nullopt : repair_seen(fault, timeline_);
      if (!cause) continue;
      if (const auto ends = cause == Life::End::recabled ? new_ends_of(fault, timeline_) : std::nullopt) {
        moved.push_back(moved_to(fault, *ends));
        fault.life.id = ++timeline_.last_fault_id;
      }
      close_fault(fault, {*cause, now_});
    }
    for (Fault& fault : moved) {
      const Fault* there = last_fault_of(fault.subject);
      if (there != nullptr && !there->life.closed) close_fault(fault, {Life::End::recabled, now_});
      const SubjectKey key = key_of(fault.subject);
      timeline_.faults.emplace_hint(
          fault.life.closed ? timeline_.faults.lower_bound(key) : timeline_.faults.upper_bound(key), key,
          std::move(fault));
    }
  }

  // Null if the subject has had none.
  Fault* last_fault_of(const Subject& subject) const {
    const auto [first, last] = timeline_.faults.equal_range(key_of(subject));
    return first == last ? nullptr : &std::prev(last)->second;
  }

  // Findings that belong to a closed fault are left out, so that they do not open a new one.
  std::vector<Finding> findings_to_follow(const Subject& subject) const {
    WallTime closed;
    for (auto [entry, last] = timeline_.faults.equal_range(key_of(subject)); entry != last; ++entry) {
      const auto& closing = entry->second.life.closed;
      if (closing && (closing->cause != Life::End::withdrawn || !closing->comment.empty()))
        closed = closing->time;
    }
    // A node that came in place of one under maintenance is followed once it has that one's name.
    const bool is_stand_in = subject.outage && downtimes_of(timeline_.comments, subject).empty();
    std::vector<Finding> findings = subject.findings();
    std::erase_if(findings, [&](const Finding& finding) {
      if (finding.lasts) return !finding.is_fault() && (!finding.is_planned || is_stand_in);
      return !finding.is_fault() || (finding.period && finding.period->until <= closed) ||
             (finding.has_ended() && !(subject.is_cable() && is_damage(finding)));
    });
    return findings;
  }

  // An outage that takes another node is a new fault, unless that node is under maintenance.
  Fault* open_outage_of(const Outage& outage) {
    Fault* same = nullptr;
    bool has_grown = false;
    for (const NodePtr& node : outage.nodes) {
      const auto found = outages_.find(PortRef{node});
      if (found == outages_.end() || found->second->life.closed || updated_.contains(found->second)) {
        has_grown |= downtime_of(timeline_.comments, *node, now_) == nullptr;
      } else if (same == nullptr || same->life.known) {
        same = found->second;
      }
    }
    if (same == nullptr || !has_grown) return same;
    close_fault(*same, {Life::End::withdrawn, now_});
    return nullptr;
  }

  void take(const Subject& subject) {
    if (subject.is_in_doubt()) in_doubt_.insert(key_of(subject));
    if (subject.outage && subject.outage->is_silent) {
      for (const NodePtr& node : subject.outage->nodes) silent_.insert(PortRef{node});
    }
    std::vector<Finding> findings = findings_to_follow(subject);
    if (findings.empty()) return;
    Fault* fault = subject.outage ? open_outage_of(*subject.outage) : last_fault_of(subject);
    if (fault == nullptr || fault->life.closed) fault = &open(subject, findings);
    fault->subject = without_findings(subject, fault->subject.near);
    for (Finding& finding : findings) finding = as_kept(std::move(finding), subject, fault->subject.near);
    update(*fault, std::move(findings));
  }

  Fault& open(const Subject& subject, const std::vector<Finding>& findings) {
    Fault fault{
        .life = {.id = ++timeline_.last_fault_id, .since = now_, .opened = now_, .series = subject.series()},
        .last_shown = now_};
    fault.subject.near = fault.life.series.near;
    fault.life.series.label = label_as_fault(findings.front());
    for (const Finding& finding : findings)
      fault.life.since = std::min(fault.life.since, finding.period.value_or(Period{now_, now_}).since);
    fault.has_never_worked = subject.is_cable() && timeline_.link_at(subject.near, now_).peer != subject.far;
    return timeline_.faults.emplace(key_of(subject), std::move(fault))->second;
  }

  // Nothing is known of links that discovery no longer reaches, or of a node that is up and does not answer.
  bool is_out_of_sight(const Fault& fault) const {
    const auto is_lost = [&](const PortRef& end) {
      const SeenLink& link = timeline_.link_at(end, now_);
      return end.node->is_listed() ? link.is_reached && !link.is_read
                                   : !link.is_reached && link != SeenLink{};
    };
    const auto is_silent = [&](const NodePtr& node) { return silent_.contains(PortRef{node}); };
    const auto& outage = fault.subject.outage;
    if (std::ranges::none_of(fault.recent, &Finding::lasts)) return false;
    if (!outage) return std::ranges::all_of(ends_of(fault.subject), is_lost);
    return std::ranges::any_of(outage->nodes, is_silent) ||
           std::ranges::all_of(outage->links, [&](const auto& link) { return is_lost(link[0]); });
  }

  // A rail that comes back long after its host has booted looks like a restart by its counters, and the boot
  // may have left the window. It still counts as a dead link.
  void settle_dead_rail(Fault& fault) {
    const Subject& cable = fault.subject;
    const auto is_active = [&](const PortRef& port) {
      return timeline_.link_at(port, now_ - kRevisionTime).state == LinkState::active;
    };
    const auto down = std::ranges::find_if(fault.recent, [&](const Finding& finding) {
      return finding.kind == "not_active"_kind && finding.lasts && finding.is_fault() &&
             needs_evidence(finding, fault);
    });
    if (down == fault.recent.end() || !cable.far || cable.far->node->is_switch() ||
        !timeline_.link_at(cable.near, now_).is_up() || now_ - fault.life.opened <= kRevisionTime ||
        is_active(*cable.far) || std::ranges::none_of(machines_.ports_beside(*cable.far, now_), is_active))
      return;
    add_settled(fault, *down);
  }

  void update(Fault& fault, std::vector<Finding> findings) {
    updated_.insert(&fault);
    settle(fault, now_);
    settle_dead_rail(fault);
    const std::vector<Finding> before = std::exchange(fault.recent, std::move(findings));
    if (fault.recent.empty() && fault.settled.empty()) {
      const bool is_explained = std::ranges::any_of(before, [&](const Finding& finding) {
        return finding.is_planned || needs_evidence(finding, fault);
      });
      fault.recent = before;
      return close_fault(fault, {is_explained ? Life::End::withdrawn : Life::End::recovered, now_});
    }
    const auto is_over = [&](const Finding& finding) {
      return finding.has_ended() && !needs_evidence(finding, fault);
    };
    if (fault.settled.empty() && std::ranges::all_of(fault.recent, is_over))
      return close_fault(fault, {Life::End::recovered, now_});
    for (const Finding& finding : fault.recent) {
      if (!finding.period || finding.period->until <= fault.last_shown) continue;
      fault.last_shown = finding.period->until;
      fault.clean = {};
    }
    if (std::ranges::any_of(fault.recent, &Finding::lasts)) fault.last_lasted = now_;
    if (fault.subject.is_cable()) note_modules(fault, timeline_);
    const bool is_worse = note_levels(fault, before, timeline_.latest_round);
    if (is_worse) ++fault.life.worsenings;
    relabel_host_link(fault, is_worse);
  }

  Timeline& timeline_;
  const Report& report_;
  const WallTime now_;
  Machines machines_{timeline_};
  std::map<PortRef, Fault*> outages_;  // the open ones, by each of their nodes
  std::set<const Fault*> updated_;
  std::set<SubjectKey> in_doubt_;
  std::set<PortRef> silent_;
};

Coverage coverage_of(const Report& report) {
  const FabricSnapshot& round = *report.snapshot;
  Coverage coverage{.subnet = round.subnet,
                    .ports_unexplored = round.unexplored(),
                    .why_not_discovered = round.why_not_discovered};
  for (const Port& port : round.ports) {
    const bool is_listed = port.self.node->is_listed();
    if (is_listed ? port.error.empty() : port.is_up() && port.peer && port.self < *port.peer)
      ++coverage.links;
    if ((is_listed || port.is_up()) && !port.error.empty()) ++coverage.ports_unread;
  }
  coverage.cables_in_doubt = std::ranges::count_if(report.subjects, &Subject::cannot_be_judged);
  return coverage;
}

}  // namespace

void follow_faults(Timeline& timeline, const Report& report) {
  FaultFollower(timeline, report).run();
  timeline.coverage = coverage_of(report);
}

}  // namespace pmad
