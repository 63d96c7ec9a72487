// The stretches of time in which a sweep's rounds followed each other. They are oldest first, and a round
// that followed no other is a stretch of no length.
#pragma once

#include <vector>

#include "history/counts.hpp"

namespace pmad {

// A gap between two stretches that is longer than this is known to have had no round. Such a gap adds only
// this much to the age of a record.
inline constexpr Millis kLongGap = 1h;

// In order, and with those that meet as one.
std::vector<Period> joined(std::vector<Period> periods);

// The period no longer counts as watched, though it had rounds.
void unwatch(std::vector<Period>& watched, Period period);

// Joins the stretches that ended before `time`, except across long gaps.
void join_before(std::vector<Period>& watched, WallTime time);

// The age of the first round, counted back from the last.
Millis age_of(const std::vector<Period>& watched);
// The time that has this age, or else that of the first round.
WallTime time_of_age(const std::vector<Period>& watched, Millis age);

}  // namespace pmad
