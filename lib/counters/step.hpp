// How much a counter rose between two readings. This alone decides whether a fall was a reset.
#pragma once

#include <cstdint>

#include "base/time.hpp"

namespace pmad {

struct SourceLimits {
  double per_second = 0;  // the most that it can count; 0 if that is not known
  bool wraps_at_32_bits = false;
  bool reset_must_halve = false;  // for a limit that is too high to rule out a small step back
};

struct Step {
  enum class Kind : uint8_t { rose, wrapped, reset, stepped_back };

  Kind kind = Kind::rose;
  uint64_t counted = 0;
};

// A fall is a reset if the source could have counted `after` from zero in the time between.
constexpr Step step_between(uint64_t before, uint64_t after, Duration elapsed = {},
                            SourceLimits limits = {}) {
  if (after >= before) return {Step::Kind::rose, after - before};
  constexpr uint64_t kWrapsAt = uint64_t{1} << 32;
  const uint64_t fall = before - after;
  if (limits.wraps_at_32_bits && before < kWrapsAt && kWrapsAt - fall < kWrapsAt / 4)
    return {Step::Kind::wrapped, kWrapsAt - fall};
  const bool is_too_high =
      (limits.per_second > 0 && static_cast<double>(after) > limits.per_second * to_seconds(elapsed)) ||
      (limits.reset_must_halve && after > before / 2);
  return is_too_high ? Step{Step::Kind::stepped_back} : Step{Step::Kind::reset, after};
}

}  // namespace pmad
