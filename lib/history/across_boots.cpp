// How a history is moved into a new boot, joined to an older one, and cut.
#include <algorithm>
#include <ranges>
#include <utility>

#include "history/history.hpp"

namespace pmad {

Time History::last_time() const {
  Time last = std::max(observed_at.value_or(began), stopped_at.value_or(began));
  if (!conditions.empty()) last = std::max(last, conditions.back().since);
  for (const auto& [topic, occurrences] : series) {
    if (!occurrences.empty()) last = std::max(last, occurrences.back().last);
  }
  return last;
}

Time History::time_of_age(Duration age, Time now) const {
  Time time = now - age;
  const auto pass_over = [&](Time first, Time last) {
    if (last > time && last - first > 1h) time -= last - first - 1h;
  };
  if (rebooted) pass_over(last_time(), Time{});
  for (const Occurrence& gap : std::views::reverse(series_of({EventKind::lost})))
    pass_over(gap.first, gap.last);
  return time;
}

void History::carry_into_new_boot(Duration shift) {
  const auto shifted = [&](std::optional<Time> time) { return time ? *time + shift : time; };
  clock.end_boot(last_time(), shift);
  static_cast<LatestState&>(*this) = {.began = began + shift,
                                      .observed_at = shifted(observed_at),
                                      .stopped_at = shifted(stopped_at),
                                      .interrupted = true,
                                      .rebooted = true,
                                      .clock = clock,
                                      .last_active = last_active,
                                      .expected = expected};
  for (auto& [topic, occurrences] : series) {
    for (Occurrence& occurrence : occurrences) {
      occurrence.first += shift;
      occurrence.last += shift;
    }
  }
  for (Condition& condition : conditions) {
    condition.since += shift;
    condition.state_since = shifted(condition.state_since);
  }
}

void History::prepend(const History& older) {
  std::map<Topic, Series> newer = std::exchange(series, older.series);
  append(series[{EventKind::lost}], {older.last_time() + 1ns, began, 1, false, "memory unreadable"});
  for (const auto& [topic, occurrences] : newer) {
    for (const Occurrence& occurrence : occurrences) append(series[topic], occurrence);
  }
  const auto room =
      static_cast<ptrdiff_t>(std::min(older.conditions.size(), kMaxSeriesLength - conditions.size()));
  conditions.insert(conditions.begin(), older.conditions.end() - room, older.conditions.end());
  began = conditions.empty() ? older.began : std::max(older.began, conditions.front().since);
  if (clock.earlier_boots.empty()) clock.earlier_boots = older.clock.earlier_boots;

  if (newer.contains({EventKind::forgotten})) return;
  const Expected& old = older.expected;
  expected.active |= old.active;
  expected.carries_rdma |= old.carries_rdma;
  if (old.rate && (!expected.rate || old.rate->gbps() > expected.rate->gbps())) expected.rate = old.rate;
  expected.pcie.resize(std::max(expected.pcie.size(), old.pcie.size()));
  for (size_t hop = 0; hop < old.pcie.size(); ++hop) {
    if (expected.pcie[hop].is_below(old.pcie[hop])) expected.pcie[hop] = old.pcie[hop];
  }
  if (expected.members > 0) expected.members = std::max(expected.members, old.members);
}

void History::drop_before(Time cutoff) {
  if (cutoff > began) *this = excerpt(cutoff);
  began = std::max(began, cutoff);
}

History History::excerpt(Time start) const {
  History part{static_cast<const LatestState&>(*this)};
  for (const auto& [topic, occurrences] : series) {
    if (const auto recent = ending_after(occurrences, start); !recent.empty())
      part.series.emplace(topic, Series(recent.begin(), recent.end()));
  }
  const Condition* first = condition_at(start);
  part.conditions.assign(conditions.begin() + (first == nullptr ? 0 : first - conditions.data()),
                         conditions.end());
  return part;
}

}  // namespace pmad
