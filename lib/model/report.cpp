#include "model/report.hpp"

#include <algorithm>
#include <functional>
#include <tuple>
#include <utility>

namespace pmad {
namespace {

// Orders subjects by the need to replace them: open faults first, then those that still last, then by the
// number of faults, and then by the latest.
auto replacement_rank(const Subject& subject) {
  const bool has_faults = !subject.faults.empty();
  return std::tuple(has_faults && !subject.has_ended(), has_faults && subject.faults.back().lasts,
                    subject.faults.size(), has_faults ? subject.faults.back().when.until : WallTime());
}

WallTime first_fault(const Subject& subject) {
  return subject.faults.empty() ? WallTime::max() : subject.faults.front().when.since;
}

}  // namespace

std::vector<RestartGroup> grouped(std::vector<RestartGroup> restarts) {
  std::ranges::sort(restarts, {}, [](const RestartGroup& one) { return one.when.since; });
  std::vector<RestartGroup> groups;
  for (RestartGroup& restart : restarts) {
    if (groups.empty() || restart.when.since - groups.back().when.until > kOneEvent)
      groups.push_back({{}, restart.when});
    groups.back().when = hull_of(groups.back().when, restart.when);
    std::ranges::move(restart.hosts, std::back_inserter(groups.back().hosts));
  }
  return groups;
}

void Report::order_subjects() {
  std::ranges::stable_sort(subjects, {}, &Subject::near);
  std::ranges::stable_sort(subjects, is_worse, &Subject::worst);
  if (is_present) {
    std::ranges::stable_sort(subjects, std::greater(), [](const Subject& one) {
      return std::pair(one.worst().severity, !one.is_known());
    });
  } else if (scope == ScopeKind::fabric) {
    std::ranges::stable_sort(subjects, std::greater(), replacement_rank);
  } else {
    std::ranges::stable_sort(subjects, {}, first_fault);
  }
}

size_t Report::faults() const {
  size_t count = 0;
  for (const Subject& subject : subjects) {
    if (scope != ScopeKind::faults || subject.needs_action()) count += subject.faults.size();
  }
  return count;
}

bool Report::is_complete() const {
  if (scope == ScopeKind::faults) {
    return std::ranges::all_of(
        records, [](const RecordState& record) { return !record.is_stale && record.coverage.is_complete(); });
  }
  if (is_present && scope == ScopeKind::fabric &&
      (!snapshot->is_complete() || !snapshot->why_not_discovered.empty()))
    return false;
  const auto lacks_phy = [](const Port* end) {
    return end != nullptr && end->phy && !end->phy->unavailable.empty();
  };
  if (asked_port != nullptr && (lacks_phy(asked_port) || lacks_phy(far_end_of(snapshot->ports, *asked_port))))
    return false;
  return gaps.empty() && unknown_hosts.empty() && std::ranges::none_of(subjects, &Subject::is_in_doubt) &&
         std::ranges::count(paths, TracedPath::End::not_read, &TracedPath::end) == 0;
}

Severity Report::status() const {
  const auto is_broken = [](const TracedPath& path) {
    return path.end != TracedPath::End::arrives && path.end != TracedPath::End::not_read;
  };
  if (faults() > 0 || std::ranges::any_of(paths, is_broken)) return Severity::fault;
  if (!is_complete()) return Severity::unknown;
  const auto has_warning = [](const Subject& subject) {
    return subject.worst().severity == Severity::warning;
  };
  return std::ranges::any_of(subjects, has_warning) ? Severity::warning : Severity::note;
}

std::vector<Finding> Report::findings_at(const Port& port) const {
  std::vector<Finding> found;
  const auto has_port = [&](const std::array<PortRef, 2>& link) {
    return link[0] == port.self || link[1] == port.self;
  };
  for (const Subject& subject : subjects) {
    const bool is_near = subject.is_cable() && subject.near == port.self;
    const bool is_far = subject.is_cable() && !is_near && subject.far == port.self;
    const bool is_part = subject.outage ? std::ranges::any_of(subject.outage->links, has_port)
                                        : std::ranges::count(subject.ports, port.self) > 0;
    if (!is_near && !is_far && !is_part) continue;
    for (Finding finding : subject.findings()) {
      if (is_far) finding.side = opposite(finding.side);
      found.push_back(std::move(finding));
    }
  }
  std::ranges::stable_sort(found, is_worse);
  return found;
}

}  // namespace pmad
