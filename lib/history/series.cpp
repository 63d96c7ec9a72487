#include "history/series.hpp"

#include <algorithm>

#include "counters/table.hpp"

namespace pmad {
namespace {

constexpr Duration kPauseThatEndsABurst = 1min;

// What of an occurrence is sure to lie after `start`. Of a merged one that began earlier, that is its last.
Occurrence certain_part(const Occurrence& occurrence, Time start) {
  if (occurrence.first > start) return occurrence;
  return {occurrence.last, occurrence.last, occurrence.unwatched ? 0U : 1U};
}

}  // namespace

void append(Series& series, const Occurrence& occurrence) {
  series.push_back(occurrence);
  if (series.size() <= kMaxSeriesLength) return;
  const auto blur = [&](size_t index) {
    const Time end = series[index + 1].last;
    return to_seconds(end - series[index].first) / to_seconds(occurrence.last - end + 1ms);
  };
  std::pair<double, size_t> least{blur(0), 0};
  for (size_t index = 1; index + 1 < series.size(); ++index) least = std::min(least, {blur(index), index});
  const size_t best = least.second;
  series[best].absorb(series[best + 1]);
  series.erase(series.begin() + static_cast<ptrdiff_t>(best) + 1);
}

std::span<const Occurrence> ending_after(const Series& series, Time start) {
  return {std::ranges::upper_bound(series, start, {}, &Occurrence::last), series.end()};
}

WindowSum sum_after(const Series& series, Time start) {
  WindowSum sum;
  for (const Occurrence& occurrence : ending_after(series, start)) {
    const uint64_t certain = certain_part(occurrence, start).count;
    sum.certain = saturating_add(sum.certain, certain);
    sum.possible = saturating_add(sum.possible, occurrence.unwatched ? occurrence.count : certain);
    sum.latest = occurrence.last;
  }
  return sum;
}

Series in_bursts(std::span<const Occurrence> occurrences, size_t most) {
  Series bursts;
  for (const Occurrence& next : occurrences) {
    if (!bursts.empty() && next.first - bursts.back().last <= kPauseThatEndsABurst && !next.unwatched &&
        !bursts.back().unwatched && next.detail == bursts.back().detail) {
      bursts.back().absorb(next);
    } else {
      bursts.push_back(next);
    }
  }
  if (bursts.size() <= most) return bursts;
  const auto kept = bursts.end() - static_cast<ptrdiff_t>(most - 1);
  std::for_each(bursts.begin() + 1, kept, [&](const Occurrence& old) { bursts.front().absorb(old); });
  bursts.erase(bursts.begin() + 1, kept);
  return bursts;
}

}  // namespace pmad
