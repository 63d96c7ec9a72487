#include "assess/host_history.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "assess/cable_rules.hpp"
#include "counters/judged.hpp"

namespace pmad {
namespace {

// An hourly count already includes the earlier rounds, so it is not added to them.
void add_round(Finding& sum, Finding round) {
  const uint64_t before = sum.count.value_or(0);
  const uint64_t more = round.count.value_or(0);
  round.count = round.is_hourly ? std::max(before, more) : saturating_add(before, more);
  round.period = hull_of(sum.period.value_or(Period{}), round.period.value_or(Period{}));
  round.span = round.period->length();
  round.is_hourly = false;
  if (round.detail.empty()) round.detail = sum.detail;
  sum = std::move(round);
}

// Sums the counts of each incident into one finding, and likewise the counts that are not faults.
std::vector<Finding> summed(std::vector<HostFinding> kept, const Timeline& timeline,
                            const Question& question) {
  std::ranges::stable_sort(
      kept, {}, [](const HostFinding& one) { return one.finding.period.value_or(Period{}).since; });
  std::vector<Finding> findings;
  for (auto& [finding, changed] : kept) {
    Period when = finding.period.value_or(Period{});
    if (finding.lasts) when.until = timeline.last_round();
    if (!overlap(when, question.window)) continue;
    finding.period = when;
    const auto is_continued = [&, &next = finding](const Finding& earlier) {
      const bool is_near = question.is_present || !next.is_fault() ||
                           when.since - earlier.period.value_or(when).until <= kLookBack;
      return is_about_the_same(earlier, next) && earlier.severity == next.severity && is_near;
    };
    const auto sum = finding.row().is_state ? findings.end() : std::ranges::find_if(findings, is_continued);
    sum != findings.end() ? add_round(*sum, std::move(finding)) : findings.push_back(std::move(finding));
  }
  return findings;
}

// For a question about the whole list, the time in which a host was not listed does not count as unread.
std::optional<Period> unread_time(const Timeline& timeline, const PortTimeline& past,
                                  const Question& question) {
  const bool needs_all = question.scope.kind != ScopeKind::fabric;
  std::optional<Period> unread;
  const auto add = [&](Period part) {
    if (overlap(part, question.window)) unread = hull_of(unread.value_or(part), part);
  };
  for (auto change = past.links.begin(); change != past.links.end(); ++change) {
    if (needs_all && change == past.links.begin() && change->when.until > timeline.first_round())
      add({timeline.first_round(), change->when.until});
    if (!change->value.is_read && (needs_all || change->value.is_reached))
      add({change->when.since,
           change + 1 == past.links.end() ? timeline.last_round() : (change + 1)->when.until});
  }
  return unread;
}

}  // namespace

void add_host_history(std::vector<Found>& found, Timeline& timeline, const Question& question) {
  if (timeline.listed.empty()) return;
  std::erase_if(found, [&](const Found& one) {
    const auto host = timeline.listed.find(one.subject.near);
    return host != timeline.listed.end() && host->second.judged_until && one.finding.host_text.empty() &&
           one.finding.severity > Severity::note && takes_threshold(one.finding.counter);
  });
  for (auto& [entry, kept] : timeline.host_findings(question.window)) {
    for (Finding& finding : summed(std::move(kept), timeline, question))
      found.push_back(Found::on_cable(entry, std::nullopt, std::move(finding)));
  }
  // A sweep lists the hosts that it could not read apart.
  if (question.is_present) return;
  for (const auto& [entry, past] : timeline.ports) {
    // A restart is no fault of a cable, but it is the answer for a job that it hit.
    for (const Period& restart : past.restarts) {
      if (question.scope.kind != ScopeKind::hosts || !overlap(restart, question.window)) continue;
      found.push_back(Found::on_cable(entry, std::nullopt,
                                      {.kind = "outage"_kind,
                                       .severity = Severity::fault,
                                       .count = 1,
                                       .has_restarted = true,
                                       .period = restart}));
    }
    if (const auto unread = unread_time(timeline, past, question)) {
      found.push_back(Found::on_cable(
          entry, std::nullopt,
          {.kind = "unread"_kind, .period = unread, .detail = "not read for part of the time"}));
    }
  }
}

}  // namespace pmad
