#include "model/watched_time.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

namespace pmad {

std::vector<Period> joined(std::vector<Period> periods) {
  std::ranges::sort(periods, {}, &Period::since);
  std::vector<Period> apart;
  for (const Period& period : periods) {
    if (apart.empty() || period.since > apart.back().until) apart.push_back(period);
    apart.back() = hull_of(apart.back(), period);
  }
  return apart;
}

void unwatch(std::vector<Period>& watched, Period period) {
  for (const Period& stretch : std::exchange(watched, {})) {
    const Period cut{std::max(stretch.since, period.since), std::min(stretch.until, period.until)};
    if (cut.length() <= 0ms) {
      watched.push_back(stretch);
      continue;
    }
    watched.push_back({stretch.since, cut.since});
    for (WallTime time = cut.since + kLongGap; time < cut.until; time += kLongGap)
      watched.push_back({time, time});
    watched.push_back({cut.until, stretch.until});
  }
}

void join_before(std::vector<Period>& watched, WallTime time) {
  for (const Period& stretch : std::exchange(watched, {})) {
    if (watched.empty() || stretch.until >= time || stretch.since - watched.back().until > kLongGap)
      watched.push_back(stretch);
    watched.back().until = stretch.until;
  }
}

Millis age_of(const std::vector<Period>& watched) {
  Millis age{};
  WallTime end = watched.front().since;
  for (const Period& stretch : watched)
    age += std::min(stretch.since - std::exchange(end, stretch.until), kLongGap) + stretch.length();
  return age;
}

WallTime time_of_age(const std::vector<Period>& watched, Millis age) {
  WallTime start = watched.back().until;
  for (const Period& stretch : std::views::reverse(watched)) {
    const Millis gap = std::min(start - stretch.until, kLongGap);
    if (age <= gap) return start - age;
    age -= gap;
    if (age <= stretch.length()) return stretch.until - age;
    age -= stretch.length();
    start = stretch.since;
  }
  return start;
}

}  // namespace pmad
