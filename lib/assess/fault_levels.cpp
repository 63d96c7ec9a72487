#include "assess/fault_levels.hpp"

#include <algorithm>
#include <string>

#include "assess/assess.hpp"
#include "assess/fault_evidence.hpp"
#include "assess/found.hpp"
#include "assess/repairs.hpp"
#include "judge/measures.hpp"

namespace pmad {
namespace {

constexpr double kTimesAsMany = 10;

struct Level {
  std::string name;
  double value = 1;
  double factor = kTimesAsMany;  // by which it must rise to be worse
  bool is_hourly = false;
};

double lengths_in(Millis span, Millis length) { return std::max(1.0, to_seconds(span) / to_seconds(length)); }

// Counts are in units of their hourly limit, so that all counters of a kind share a level.
void add_counts(const Finding& finding, const std::vector<Finding>& before, Period round,
                std::vector<Level>& levels) {
  const auto same =
      std::ranges::find_if(before, [&](const Finding& old) { return is_about_the_same(old, finding); });
  const auto limit = static_cast<double>(std::max<uint64_t>(measure_named(finding.counter).per_hour, 1));
  const double count = static_cast<double>(finding.count.value_or(0)) / limit;
  const double earlier = same != before.end() ? static_cast<double>(same->count.value_or(0)) / limit : 0;
  const std::string kind(finding.kind.name());
  levels.push_back({kind + " in an hour", count / lengths_in(finding.period.value_or(round).length(), 1h),
                    kTimesAsMany, true});
  levels.push_back(
      {kind + " in a minute", std::max(count - earlier, 0.0) / lengths_in(round.length(), 1min)});
}

std::vector<Level> levels_of(const Fault& fault, const std::vector<Finding>& before, Period round) {
  std::vector<Level> levels;
  for (const Finding& finding : fault.recent) {
    const std::string kind(finding.kind.name());
    // An end that was unreachable reports its link-down only after it is back, so that count is not new.
    const auto holds_it = [&](const Finding& down) { return is_counted_in(finding, down); };
    if (finding.kind == "not_active"_kind || (finding.kind == "link_down"_kind && finding.count == 1U &&
                                              std::ranges::any_of(fault.findings(), holds_it)))
      continue;
    if (finding.rate) {
      levels.push_back({kind, 1 / finding.rate->gbps(), 1.01});
    } else if (finding.value && finding.span) {
      levels.push_back({kind, *finding.value});
    } else if (finding.count && !finding.row().is_state) {
      add_counts(finding, before, round, levels);
    } else if (finding.subnet) {
      levels.push_back({kind + " " + finding.detail, static_cast<double>(finding.count.value_or(1)), 2});
    } else {
      levels.push_back({kind});
    }
  }
  return levels;
}

}  // namespace

bool note_levels(Fault& fault, const std::vector<Finding>& before, Period round) {
  const auto down = std::ranges::find(fault.recent, "not_active"_kind, &Finding::kind);
  const Period away = down != fault.recent.end() ? down->period.value_or(round) : Period{};
  // A cable that is pulled or plugged in counts errors.
  const bool is_in_repair = round.until - away.until <= kLinkUpTime;
  const bool is_acked = fault.life.known && fault.life.known->is(Comment::Kind::ack);
  const std::vector<Level> levels = levels_of(fault, before, round);
  bool is_worse = false;
  for (const Level& level : levels) {
    const auto known = fault.levels.find(level.name);
    // The count of an hour is still filling up in the fault's first hour.
    const bool is_filling = level.is_hourly && round.until - fault.life.opened <= kRecentWindow;
    is_worse |=
        !is_in_repair && (known == fault.levels.end() ||
                          (!is_filling && level.value > 0 && level.value >= level.factor * known->second));
    if (is_filling && known != fault.levels.end()) known->second = std::max(known->second, level.value);
  }
  // A host's link is also down while the host is switched off.
  const auto& far = fault.subject.far;
  const bool is_dead =
      is_in_repair && (fault.life.opened == round.until ||
                       (down->lasts && away.length() > kRepairTime && far && far->node->is_switch()));
  is_worse |= is_dead && fault.levels.emplace(down->kind.name(), 1).second;
  if (is_worse || is_in_repair || !is_acked) {
    for (const Level& level : levels)
      fault.levels[level.name] = std::max(fault.levels[level.name], level.value);
  }
  return is_worse && fault.life.opened != round.until;
}

}  // namespace pmad
