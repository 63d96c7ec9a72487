// The occurrences of one topic, oldest first. Nothing is dropped: beyond a bound, neighbours merge.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "history/event.hpp"

namespace pmad {

using Series = std::vector<Occurrence>;

inline constexpr size_t kMaxSeriesLength = 1024;

// The pair that merges is the shortest for its age, so the recent past and quiet spells stay exact.
void append(Series& series, const Occurrence& occurrence);

// Those that ended after `start`.
std::span<const Occurrence> ending_after(const Series& series, Time start);

struct WindowSum {
  uint64_t certain = 0;
  uint64_t possible = 0;  // with what was counted unwatched around the window's start
  std::optional<Time> latest;
};

WindowSum sum_after(const Series& series, Time start);

// For reading: at most `most` entries, in which a burst is one.
Series in_bursts(std::span<const Occurrence> occurrences, size_t most);

}  // namespace pmad
