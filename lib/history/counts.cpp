#include "history/counts.hpp"

#include <algorithm>

#include "counters/table.hpp"

namespace pmad {
namespace {

WallTime end_of_cause(const CausedDowns& caused) { return caused.rise.last; }

// A merged rise that was watched has at least one count at its first time and one at its last.
bool has_an_end_in(const Rise& rise, Period window) {
  return !rise.unwatched && rise.overlaps(window) && (rise.first > window.since || rise.last <= window.until);
}

// If a rise covers several stretches of `length`, one of them holds at least the average.
uint64_t average_in(const Rise& rise, Millis length) {
  const auto stretches =
      static_cast<uint64_t>(std::max<int64_t>(1, (rise.last - rise.first + length - 1ms) / length));
  return (rise.count / stretches) + static_cast<uint64_t>(rise.count % stretches > 0);
}

}  // namespace

const CounterFacts* EndFacts::find(std::string_view name) const {
  const auto found = std::ranges::find(counters, name, &CounterFacts::name);
  return found == counters.end() ? nullptr : &*found;
}

CounterFacts& EndFacts::find_or_add(std::string_view name) {
  const auto found = std::ranges::find(counters, name, &CounterFacts::name);
  return found == counters.end() ? counters.emplace_back(CounterFacts{std::string(name)}) : *found;
}

void EndFacts::add_cause(const CausedDowns& caused) {
  causes.insert(std::ranges::upper_bound(causes, caused.rise.last, {}, end_of_cause), caused);
}

std::span<const CausedDowns> EndFacts::causes_in(Period period) const {
  const auto first = std::ranges::upper_bound(causes, period.since, {}, end_of_cause);
  return {first, std::find_if(first, causes.end(),
                              [&](const CausedDowns& one) { return one.rise.first > period.until; })};
}

std::span<const Rise> rises_overlapping(std::span<const Rise> rises, Period period) {
  const auto first = std::ranges::upper_bound(rises, period.since, {}, &Rise::last);
  return {first, std::ranges::upper_bound(first, rises.end(), period.until, {}, &Rise::first)};
}

WindowCount sum_in(std::span<const Rise> rises, Period window) {
  WindowCount sum;
  for (const Rise& rise : rises) {
    if (!rise.overlaps(window)) continue;
    const uint64_t certain =
        rise.is_inside(window) ? rise.count : static_cast<uint64_t>(has_an_end_in(rise, window));
    sum.certain = saturating_add(sum.certain, certain);
    sum.possible = saturating_add(sum.possible, rise.unwatched ? rise.count : certain);
    sum.latest = std::min(rise.last, window.until);
  }
  return sum;
}

std::optional<Period> period_of(const std::vector<Rise>& rises, Period window) {
  std::optional<Period> all;
  for (const Rise& rise : rises) {
    if (rise.overlaps(window)) all = hull_of(all.value_or(rise.period()), rise.period());
  }
  return all;
}

WindowCount peak_in(const std::vector<Rise>& rises, Period window, Millis length) {
  WindowCount peak;
  __uint128_t in_stretch = 0;
  for (size_t oldest = 0, newest = 0; newest < rises.size(); ++newest) {
    const Rise& rise = rises[newest];
    in_stretch += rise.count;
    for (; oldest <= newest && rise.last - rises[oldest].first > length; ++oldest)
      in_stretch -= rises[oldest].count;
    if (!rise.overlaps(window)) continue;

    auto count = static_cast<uint64_t>(std::min<__uint128_t>(in_stretch, UINT64_MAX));
    if (rise.is_inside(window) || rise.unwatched) count = std::max(count, average_in(rise, length));
    if (!rise.is_inside(window) && !rise.unwatched && rise.last > window.until) count = 0;
    if (!rise.is_inside(window) && rise.unwatched) {
      peak.possible = std::max(peak.possible, count);
      continue;
    }
    count = std::max(count, static_cast<uint64_t>(has_an_end_in(rise, window)));
    if (count >= peak.certain) peak.latest = std::min(rise.last, window.until);
    peak.certain = std::max(peak.certain, count);
  }
  peak.possible = std::max(peak.possible, peak.certain);
  return peak;
}

}  // namespace pmad
