#include "assess/repairs.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "assess/found.hpp"
#include "judge/measures.hpp"

namespace pmad {
namespace {

// Oldest first.
auto lives_of(const Faults& faults, const Subject& subject) {
  const auto [first, last] = faults.equal_range(key_of(subject));
  return std::ranges::subrange(first, last) | std::views::values | std::views::transform(&Fault::life) |
         std::views::filter([](const Life& life) { return !life.has_ended_by(Life::End::withdrawn); });
}

WallTime end_of(const Life& life) { return life.closed ? life.closed->time + kLinkUpTime : WallTime::max(); }

// A cable can be changed between two rounds, and then only the repair tells that from a flap.
bool is_repair(const Incident& incident, const Life& life) {
  if (incident.when.since < life.opened || incident.when.since > end_of(life) ||
      !are_only_a_loss(incident.findings))
    return false;
  return std::ranges::count(incident.findings, "not_active"_kind, &Finding::kind) > 0 ||
         (life.was_repaired() && end_of(life) - incident.when.since <= kRepairTime + kLinkUpTime);
}

}  // namespace

Repairs repairs_of(const Faults& faults, const PortRef& near, const std::optional<PortRef>& far) {
  Repairs repairs;
  if (faults.empty()) return repairs;
  for (const Life& life : lives_of(faults, {.near = near, .far = far})) {
    if (life.closed && life.was_repaired()) repairs.push_back(*life.closed);
  }
  return repairs;
}

WallTime last_repair(const Repairs& repairs, WallTime time) {
  const auto next = std::ranges::upper_bound(repairs, time, {}, &Life::Closing::time);
  return next == repairs.begin() ? WallTime() : std::prev(next)->time;
}

bool was_before(const Finding& finding, WallTime repair) {
  return finding.period && !finding.lasts &&
         finding.period->until <= repair + (finding.kind == "not_active"_kind ? kLinkUpTime : 0ms);
}

bool follows_new_cable(const Finding& finding, const Repairs& repairs) {
  if (!finding.is_fault() || !finding.period || finding.row().advice != kReseat) return false;
  return std::ranges::any_of(repairs, [&](const Life::Closing& repair) {
    return repair.cause == Life::End::new_cable && finding.period->until > repair.time &&
           finding.period->since < repair.time + kRecurrenceWindow;
  });
}

bool is_loss(const Finding& finding) {
  return finding.kind == "not_active"_kind || finding.kind == "link_down"_kind;
}

bool are_only_a_loss(const std::vector<Finding>& findings) {
  return std::ranges::all_of(findings, [&](const Finding& finding) {
    return finding.period && std::ranges::any_of(findings, [&](const Finding& loss) {
             return is_loss(loss) && loss.period &&
                    finding.period->since >= loss.period->since - kLinkUpTime &&
                    finding.period->until <= loss.period->until + kLinkUpTime;
           });
  });
}

void join_repairs(Subject& subject, const Faults& faults, Period window) {
  if (!subject.is_cable()) return;
  std::vector<Incident> left;
  for (Incident& incident : subject.faults) {
    auto lives = lives_of(faults, subject);
    const auto life = std::ranges::find_if(lives, [&](const Life& one) { return is_repair(incident, one); });
    const bool follows_its_fault =
        life != lives.end() && !left.empty() && left.back().when.until > (*life).since;
    const bool is_only_a_note =
        life != lives.end() && !incident.lasts &&
        ((*life).since >= window.since ||
         ((*life).was_repaired() && end_of(*life) - incident.when.until <= kRepairTime));
    if (!follows_its_fault && !is_only_a_note) {
      left.push_back(std::move(incident));
      continue;
    }
    if (!follows_its_fault) {
      for (Finding& finding : incident.findings)
        subject.notes.emplace_back(std::move(finding)).severity = Severity::note;
      std::ranges::stable_sort(subject.notes, is_worse);
      continue;
    }
    std::ranges::move(left.back().findings, std::back_inserter(incident.findings));
    const Period when = hull_of(left.back().when, incident.when);
    left.back() = incidents_of(std::move(incident.findings), Millis::max(), incident.when.until).front();
    left.back().when = when;
  }
  subject.faults = std::move(left);
}

void add_life(Subject& subject, const Faults& faults) {
  if (subject.faults.empty()) return;
  for (const Life& life : lives_of(faults, subject)) {
    if (overlap({life.since, end_of(life)}, subject.faults.back().when)) subject.life = life;
  }
}

}  // namespace pmad
