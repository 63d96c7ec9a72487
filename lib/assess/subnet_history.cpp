#include "assess/subnet_history.hpp"

#include <algorithm>
#include <utility>

namespace pmad {
namespace {

bool was_found_before(const Timeline& timeline, const SubnetFinding& now, Severity least) {
  return !timeline.subnet_findings.empty() &&
         std::ranges::any_of(timeline.subnet_findings.back().value, [&](const SubnetFinding& earlier) {
           return earlier.goes_on_as(now) && earlier.finding.severity >= least;
         });
}

bool has_a_link_just_changed(const Timeline& timeline) {
  return std::ranges::any_of(timeline.ports, [&](const auto& entry) {
    const Changes<SeenLink>& links = entry.second.links;
    return links.size() > 1 && links.back().when.until == timeline.last_round() &&
           links.back().value.state != links[links.size() - 2].value.state;
  });
}

// Whether one of the hosts cannot reach another.
bool parts_the_hosts(const Cut& cut, const Timeline& timeline, const ScopedLinks& links, WallTime time) {
  std::vector<size_t> senders;
  std::vector<size_t> targets;
  for (size_t host = 0; host < links.hosts.size(); ++host) {
    for (const PortRef& port : links.hosts[host]) {
      const std::optional<PortRef>& leaf = timeline.link_at(port, time).peer;
      if (leaf && std::ranges::count(cut.leaves, leaf->whole_node()) > 0) senders.push_back(host);
      if (std::ranges::count(cut.targets, port) > 0) targets.push_back(host);
    }
  }
  return !senders.empty() && !targets.empty() &&
         (senders.front() != targets.back() || senders.back() != targets.front());
}

// A finding about a cable always passes here, because it is filtered with the cable's other findings.
bool is_in_scope(const SubnetFinding& found, const Timeline& timeline, const Question& question,
                 const ScopedLinks& links, WallTime time) {
  if (question.scope.kind == ScopeKind::fabric || found.subject.is_cable()) return true;
  if (found.finding.label() == "manager") return question.scope.kind == ScopeKind::hosts;
  return std::ranges::any_of(found.subject.ports,
                             [&](const PortRef& port) { return links.includes(port); }) ||
         std::ranges::any_of(found.cuts,
                             [&](const Cut& cut) { return parts_the_hosts(cut, timeline, links, time); });
}

// A master that is busy with a sweep can miss one round's questions.
bool was_only_busy(const SubnetFinding& found, const Dated<SubnetFindings>& round,
                   const Dated<SubnetFindings>& next) {
  return found.finding.subnet && found.finding.subnet->may_be_busy && round.when.until == next.when.since;
}

}  // namespace

bool has_new_subnet_fault(const Timeline& timeline, const SubnetFindings& findings) {
  const auto is_without_master = [](const SubnetFinding& one) {
    return one.finding.kind == "no_master"_kind;
  };
  return std::ranges::none_of(findings, is_without_master) &&
         std::ranges::any_of(findings, [&](const SubnetFinding& one) {
           return one.finding.is_fault() && !was_found_before(timeline, one, Severity::fault);
         });
}

// The subnet manager has until the next round to route around a link that has just gone.
void note_subnet_findings(Timeline& timeline, SubnetFindings findings) {
  const bool may_be_rerouting = !findings.empty() && has_a_link_just_changed(timeline);
  for (SubnetFinding& one : findings) {
    if (!may_be_rerouting || one.finding.kind != "unreachable"_kind ||
        was_found_before(timeline, one, Severity::note))
      continue;
    one.finding.severity = Severity::note;
    if (one.finding.subnet) one.finding.subnet->is_unsettled = true;
  }
  Changes<SubnetFindings>& changes = timeline.subnet_findings;
  if (changes.empty() ? !findings.empty() : changes.back().value != findings)
    changes.push_back({timeline.latest_round, std::move(findings)});
}

std::vector<Found> subnet_history(const Timeline& timeline, const Question& question,
                                  const ScopedLinks& links) {
  const Changes<SubnetFindings>& changes = timeline.subnet_findings;
  SubnetFindings all;
  std::vector<size_t> open;
  for (auto change = changes.begin(); change != changes.end(); ++change) {
    const bool is_last = change + 1 == changes.end();
    const Period held{change->when.since, is_last ? timeline.last_round() : (change + 1)->when.until};
    const std::vector<size_t> earlier = std::exchange(open, {});
    for (SubnetFinding now : change->value) {
      if (!is_in_scope(now, timeline, question, links, change->when.until)) continue;
      const auto same = std::ranges::find_if(earlier, [&](size_t place) {
        return all[place].goes_on_as(now) && all[place].finding.severity <= now.finding.severity;
      });
      if (same == earlier.end() && !is_last && was_only_busy(now, *change, *(change + 1)))
        now.finding.severity = Severity::note;
      SubnetFinding& kept = same != earlier.end() ? all[*same] : all.emplace_back(now);
      const Period period = hull_of(kept.finding.period.value_or(held), held);
      // The finding is reported as it last was within the window.
      if (held.since < question.window.until) kept = std::move(now);
      kept.finding.period = period;
      kept.finding.lasts = is_last;
      open.push_back(&kept - all.data());
    }
  }
  std::vector<Found> found;
  for (auto& [subject, finding, cuts] : all) {
    if (overlap(finding.period.value_or(Period{}), question.window))
      found.push_back({std::move(subject), std::move(finding)});
  }
  return found;
}

}  // namespace pmad
