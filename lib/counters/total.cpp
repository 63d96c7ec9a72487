#include "counters/total.hpp"

#include <algorithm>

#include "counters/table.hpp"

namespace pmad {

bool Total::absorb(uint64_t reading, Time now, SourceLimits limits) {
  bool was_reset = false;
  if (reading >= stored_.last_reading) {
    add(reading - stored_.last_reading);
  } else if (now >= fall_lasted_at_) {
    was_reset = settle_fall(reading, now, limits);
  } else {
    fall_lasted_at_ = std::min(fall_lasted_at_, now + kFallMustLast);
    return false;
  }
  stored_.last_reading = reading;
  read_at_ = now;
  fall_lasted_at_ = kNever;
  was_followed_ = true;
  return was_reset;
}

bool Total::settle_fall(uint64_t reading, Time now, SourceLimits limits) {
  limits.wraps_at_32_bits &= was_followed_;
  const Step step = step_between(stored_.last_reading, reading, now - read_at_, limits);
  if (step.kind == Step::Kind::stepped_back) {
    const uint64_t fall = stored_.last_reading - reading;
    // A small step back is subtracted from later counts. Doing that for a large one would hide real traffic.
    const bool is_small = static_cast<double>(fall) <= limits.per_second;
    stored_.surplus = is_small ? saturating_add(stored_.surplus, fall) : 0;
    return false;
  }
  if (step.kind == Step::Kind::reset) restart_at(0);
  add(step.counted);
  return step.kind == Step::Kind::reset;
}

void Total::restart_at(uint64_t reading) {
  stored_.last_reading = reading;
  stored_.surplus = 0;
  fall_lasted_at_ = kNever;
}

void Total::add(uint64_t counted) {
  const uint64_t counted_before = std::min(counted, stored_.surplus);
  stored_.surplus -= counted_before;
  stored_.count = saturating_add(stored_.count, counted - counted_before);
}

}  // namespace pmad
