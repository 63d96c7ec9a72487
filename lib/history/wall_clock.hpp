// History is kept on the monotonic clock, which does not step. People name times by the wall clock.
#pragma once

#include <string>
#include <vector>

#include "base/time.hpp"

namespace pmad {

using Millis = std::chrono::milliseconds;
using WallTime = std::chrono::sys_time<Millis>;
// How far local time is ahead of UTC at that moment.
using Zone = std::chrono::seconds (*)(WallTime);

// One moment on both clocks.
struct Instant {
  Time time;
  WallTime wall;

  // Another moment, as the wall clock is set now.
  WallTime wall_of(Time other) const { return wall + std::chrono::floor<Millis>(other - time); }
};

// How the wall clock has been set, so that a reading from before a step still names the right moment.
struct WallClock {
  static constexpr size_t kMaxSettings = 16;

  struct Setting {
    // A step is noticed only afterwards, so the periods of two consecutive settings overlap.
    Time from;
    Time until;
    Millis offset{};

    bool operator==(const Setting&) const = default;
  };

  void note(Instant now);
  // The last moment when the wall clock showed `reading`. If it never did, its present setting is used.
  Time time_of(WallTime reading, Instant now) const;
  // By the clock as it is set now, or for a time of an earlier boot, as it was last set in that boot.
  WallTime reading_at(Time time, Instant now) const;
  // The boot ended at `end`. Then `shift` is added to every time.
  void end_boot(Time end, Duration shift);
  bool operator==(const WallClock&) const = default;

  // Both are oldest first.
  std::vector<Setting> settings;
  std::vector<Setting> earlier_boots;  // those that agree on the time share an entry
};

// ISO 8601, to the second: "2026-03-01T09:41:07+01:00".
std::string iso_8601(WallTime time, Zone zone);
// "09:41:07", after "03-01 " unless it is the day of `now`.
std::string short_time(WallTime time, WallTime now, Zone zone);
// "42 s", "15 min" or "3.5 h".
std::string span_text(Millis span);

}  // namespace pmad
