// Limits what is told to the journal. What is held back is summed, and told later.
#pragma once

#include <map>
#include <vector>

#include "base/rate_limiter.hpp"
#include "history/event.hpp"

namespace pmad {

class Throttle {
 public:
  // For each topic, so that no storm silences another.
  static constexpr int kBurst = 5;
  static constexpr Duration kPeriod = 30s;

  // Returns the events that may be logged now, in order.
  std::vector<Event> pass(const std::vector<Event>& events, Time now);

 private:
  struct Queue {
    RateLimiter limiter{kBurst, kPeriod};
    std::optional<Occurrence> held;
  };

  std::map<Topic, Queue> queues_;
};

}  // namespace pmad
