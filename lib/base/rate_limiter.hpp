#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

#include "base/time.hpp"

namespace pmad {

// Lets a burst of events through, and then one per period.
class RateLimiter {
 public:
  RateLimiter(int burst, Duration period) : period_(period), credit_(period * (burst - 1)) {}

  // If this event may pass: how many were held back since the last that did.
  std::optional<uint64_t> admit(Time now) {
    if (paid_until_ > now + credit_) {
      ++held_back_;
      return std::nullopt;
    }
    paid_until_ = std::max(paid_until_, now) + period_;
    return std::exchange(held_back_, 0);
  }

 private:
  Duration period_;
  Duration credit_;
  Time paid_until_ = kLongAgo;
  uint64_t held_back_ = 0;
};

}  // namespace pmad
