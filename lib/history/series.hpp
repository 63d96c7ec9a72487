// The occurrences of one topic, oldest first. Beyond a bound, neighbours merge, which bounds memory and disk.
#pragma once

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

// After `start`, up to and including `end`. It is too low if an entry straddles either.
uint64_t sum_within(const Series& series, Time start, Time end);

// For reading: at most `most` entries, in which a burst is one.
Series in_bursts(std::span<const Occurrence> occurrences, size_t most);

}  // namespace pmad
