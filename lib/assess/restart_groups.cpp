#include "assess/restart_groups.hpp"

#include <algorithm>
#include <map>

#include "assess/machines.hpp"
#include "judge/measures.hpp"

namespace pmad {
namespace {

Period widened(Period period) { return {period.since - kLinkUpTime, period.until + kLinkUpTime}; }

// When each port and each node was away, in the restarts and outages that the report tells of.
class Absences {
 public:
  void add(const LayoutFault& fault) {
    all_.push_back(widened(fault.period()));
    for (const auto& [port, end] : fault.lost) {
      by_port_.emplace(port, widened(end.when));
      if (port != end.first_end || !port.node->is_switch())
        by_port_.emplace(port.whole_node(), widened(end.when));
    }
  }

  bool explain(const FabricEvent& event) const {
    using enum FabricEvent::Kind;
    const auto meets = [&](Period away) { return overlap(away, event.when); };
    if (event.kind == reroute) return std::ranges::any_of(all_, meets);
    if (!event.port || (event.kind != restart && event.kind != came && event.kind != went)) return false;
    const auto [first, last] = by_port_.equal_range(event.port->whole_node());
    return std::any_of(first, last, [&](const auto& entry) { return meets(entry.second); });
  }

  // A note's period runs from its first count to its last.
  bool explain(const Subject& cable) const {
    const auto was_away = [&](WallTime time) {
      const auto [first, last] = by_port_.equal_range(cable.near);
      return std::any_of(first, last, [&](const auto& entry) {
        return entry.second.since <= time && time <= entry.second.until;
      });
    };
    return cable.is_cable() && cable.faults.empty() &&
           std::ranges::all_of(cable.notes, [&](const Finding& note) {
             return note.severity == Severity::note && note.period && !note.row().is_state &&
                    was_away(note.kind == "restarted"_kind ? note.period->until : note.period->since) &&
                    was_away(note.period->until);
           });
  }

 private:
  std::multimap<PortRef, Period> by_port_;
  std::vector<Period> all_;
};

// A host with one cable has no outage, since that looks like the death of the cable.
std::string host_away(const Subject& subject, Machines& machines) {
  if (subject.outage) return subject.outage->is_host ? subject.outage->name : "";
  const std::vector<Finding> findings = subject.findings();
  const auto is_down = [](const Finding& one) { return one.lasts && one.state == LinkState::down; };
  if (!subject.far || !is_down(findings.front()) ||
      std::ranges::any_of(findings, [&](const Finding& one) { return one.is_fault() && !is_down(one); }))
    return "";
  const Node& end = *(subject.near.node->is_switch() ? *subject.far : subject.near).node;
  const std::string_view host = end.role == Role::adapter ? host_of(end.name) : "";
  return !host.empty() && machines.ports_of_host(std::string(host)).size() == 1 ? std::string(host) : "";
}

}  // namespace

void group_restarts(Report& report, const std::vector<LayoutFault>& layout, const ScopedLinks& links,
                    const Timeline& timeline) {
  Absences absences;
  std::vector<RestartGroup> restarts;
  for (const LayoutFault& fault : layout) {
    const auto& outage = fault.subject.outage;
    const auto is_in_scope = [&](const auto& lost) { return links.includes(lost.first); };
    if (!outage || outage->is_silent || (fault.is_everyday && !outage->is_host) ||
        !overlap(fault.period(), report.window) || std::ranges::none_of(fault.lost, is_in_scope))
      continue;
    absences.add(fault);
    if (fault.is_everyday) restarts.push_back({{outage->name}, fault.period()});
  }
  report.restarts = grouped(std::move(restarts));

  Machines machines(timeline);
  for (Subject& subject : report.subjects) {
    subject.is_of_a_restart = absences.explain(subject);
    subject.host_away = host_away(subject, machines);
  }
  for (FabricEvent& event : report.events) event.is_of_a_restart = absences.explain(event);
}

}  // namespace pmad
