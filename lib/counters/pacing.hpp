// When a source may be read, and for how long its sample may be served.
#pragma once

#include <algorithm>

#include "base/time.hpp"

namespace pmad {

struct SampleTiming {
  Time began = kLongAgo;  // no value in the sample is older
  Time fresh_until = kLongAgo;
  Time rested_at = kLongAgo;
  Time next_due = kLongAgo;  // when the next sample begins, if it is wanted
  // Until this time a stale sample is served without waiting. It is later than fresh_until if the pause
  // between samples leaves no time to refresh the sample before it expires.
  Time grace_until = kLongAgo;
};

inline constexpr Duration kLongestRest = 5s;

inline SampleTiming time_sample(Time began, Time ended, Duration max_age) {
  const Duration took = ended - began;
  const Time expires = began + max_age;
  const Time rested_at = ended + std::min(4 * took, kLongestRest);
  const Duration head_start = std::max(max_age / 10, 2 * took);
  return {.began = began,
          .fresh_until = std::max(expires, rested_at),
          .rested_at = rested_at,
          .next_due = std::max(expires - head_start, rested_at),
          .grace_until = rested_at + took > expires ? rested_at + (2 * took) : expires};
}

}  // namespace pmad
