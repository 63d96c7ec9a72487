// For how long a packet thread polls its empty queues before it sleeps.
#pragma once

#include <algorithm>
#include <utility>

#include "base/time.hpp"

namespace pmad {

// Polling saves a wake-up, which is worth its cost only in a stream: each request earns credit, and time uses
// it up. That goes by the rate and not by single pauses, which a client on a busy host often stretches.
class BusyPoll {
 public:
  // Requests that come further apart than this, on average, earn nothing.
  static constexpr Duration kCreditPerRequest = 750us;
  // Large, so that a short burst is followed by little polling.
  static constexpr int kCreditPerPolling = 64;

  void set_limit(Duration limit) {
    limit_ = limit;
    credit_ = {};
  }

  // For each turn of the loop, which `served` requests or found none. False when it is time to sleep.
  bool goes_on(bool served, Time now) {
    if (!served) {
      idle_since_ = std::min(idle_since_, now);
      return (now - idle_since_) * kCreditPerPolling < credit_;
    }
    const Duration interval = now - std::exchange(served_at_, now);
    credit_ = std::clamp(credit_ + kCreditPerRequest - interval, Duration(), limit_ * kCreditPerPolling);
    idle_since_ = kNever;
    return true;
  }

 private:
  Duration limit_{};
  Duration credit_{};
  Time served_at_;
  Time idle_since_ = kNever;
};

}  // namespace pmad
