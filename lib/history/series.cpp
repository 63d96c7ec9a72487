#include "history/series.hpp"

#include <algorithm>

#include "counters/table.hpp"

namespace pmad {
namespace {

constexpr Duration kPauseThatEndsABurst = 1min;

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

uint64_t sum_within(const Series& series, Time start, Time end) {
  uint64_t sum = 0;
  for (const Occurrence& entry : ending_after(series, start)) {
    if (entry.last > end) break;
    // A merged entry that was watched has at least one count at its last time.
    sum = saturating_add(sum, entry.first > start ? entry.count : static_cast<uint64_t>(!entry.unwatched));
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
