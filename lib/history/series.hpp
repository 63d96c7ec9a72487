// The occurrences of one topic, oldest first. Beyond a bound, neighbours merge, which bounds memory and disk.
#pragma once

#include <span>
#include <vector>

#include "history/event.hpp"

namespace pmad {

using Series = std::vector<Occurrence>;

inline constexpr size_t kMaxSeriesLength = 1024;

// A full series merges the two neighbours that are closest for their age, so recent entries stay exact.
void append(Series& series, const Occurrence& occurrence);

// The occurrences that ended after `start`.
std::span<const Occurrence> ending_after(const Series& series, Time start);

// After `start`, up to and including `end`. It is too low if an entry straddles either.
uint64_t sum_within(const Series& series, Time start, Time end);

// Joins each burst into one entry, for display. It gives at most `most` entries.
Series in_bursts(std::span<const Occurrence> occurrences, size_t most);

}  // namespace pmad
