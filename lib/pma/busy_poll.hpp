// For how long a packet thread polls its empty queues before it sleeps.
#pragma once

#include <algorithm>

#include "base/time.hpp"

namespace pmad {

// Polling saves a wake-up, which is worth its cost only where requests follow each other closely. So the time
// must be earned: a stream soon has the whole limit, while a burst or a steady trickle gets next to nothing.
class BusyPoll {
 public:
  static constexpr Duration kShortPause = 300us;
  static constexpr Duration kEarnedByShortPause = 4us;

  void set_limit(Duration limit) {
    limit_ = limit;
    allowed_ = std::min(allowed_, limit);
  }

  // For each turn of the loop, which `served` requests or found none. False when it is time to sleep.
  bool goes_on(bool served, Time now) {
    if (!served) {
      idle_since_ = std::min(idle_since_, now);
      return now - idle_since_ < allowed_;
    }
    const bool was_short = idle_since_ > now - kShortPause;
    allowed_ = was_short ? std::min(allowed_ + kEarnedByShortPause, limit_) : allowed_ / 2;
    idle_since_ = kNever;
    return true;
  }

 private:
  Duration limit_{};
  Duration allowed_{};
  Time idle_since_ = kNever;
};

}  // namespace pmad
