// The stretch of time that a question is about.
#pragma once

#include <variant>

#include "history/wall_clock.hpp"

namespace pmad {

inline constexpr Millis kDefaultWindow = 15min;
inline constexpr Millis kLongestWindow = 24h * 3650;

// Its start or end: so long ago, a reading of the wall clock, or where an earlier answer ended.
using Since = std::variant<Millis, WallTime, Time>;

// "15m", "1h30m", "@EPOCH", or ISO 8601, which is local time unless it names a zone. Throws, naming `flag`.
Since parse_since(std::string_view text, Zone zone, std::string_view flag = "--since");

// A window holds what happened after its start, up to and including its end.
Time start_of(const Since& since, const WallClock& clock, Instant now);

}  // namespace pmad
