// The total of one counter, whose source can be reset, can wrap, and can give a wrong value for a moment.
// In doubt it counts too little.
#pragma once

#include <cstdint>

#include "counters/step.hpp"

namespace pmad {

// A failed firmware command can read as zero. So a fall is believed only once it has lasted this long.
inline constexpr Duration kFallMustLast = 1200ms;

class Total {
 public:
  // What a state file keeps.
  struct Stored {
    uint64_t count = 0;
    uint64_t last_reading = 0;
    uint64_t surplus = 0;  // counted already, before the source stepped back

    bool operator==(const Stored&) const = default;
  };

  Total() = default;
  // `read_at` is no later than the last reading.
  Total(const Stored& stored, Time read_at) : stored_(stored), read_at_(read_at) {}

  // Adds what the source has counted. True if this reading proves that it was reset.
  bool absorb(uint64_t reading, Time now, SourceLimits limits = {});
  // Carries on from this reading, and adds nothing.
  void restart_at(uint64_t reading);
  // Nobody has been reading, so a fall before the next rise is no wrap.
  void note_gap() { was_followed_ = false; }

  uint64_t count() const { return stored_.count; }
  uint64_t last_reading() const { return stored_.last_reading; }
  const Stored& stored() const { return stored_; }
  // When another reading would settle a fall; kNever if there is none.
  Time recheck_at() const { return fall_lasted_at_; }

  bool operator==(const Total& other) const { return stored_ == other.stored_; }

 private:
  bool settle_fall(uint64_t reading, Time now, SourceLimits limits);
  void add(uint64_t counted);

  Stored stored_;
  Time read_at_;
  Time fall_lasted_at_ = kNever;
  bool was_followed_ = false;
};

}  // namespace pmad
