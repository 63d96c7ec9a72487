// Dates a sweep's rounds, and keeps them in order, whatever is done to the wall clock.
#pragma once

#include <optional>

#include "model/timeline.hpp"

namespace pmad {

// Moves what was seen after the round at `after`. It keeps all times in their order.
struct Redating {
  WallTime after;
  Millis by{};

  WallTime operator()(WallTime time) const;
  Period operator()(Period period) const { return {(*this)(period.since), (*this)(period.until)}; }
};

// How the dates of earlier rounds must be corrected after a step of the clock.
struct ClockCorrection {
  Redating redating;
  std::optional<Period> doubted;  // by the new dates; it no longer counts as watched
};

struct RoundDate {
  WallTime time;
  // Of the clock, since the round before. For a sweep's first round, it is how far the clock is behind.
  std::optional<Millis> step;
  bool is_behind = false;  // the clock repeats time that has rounds already
  ClockCorrection correction;
  // The clock has just leapt ahead by this much, and the rounds do not follow it yet.
  std::optional<Millis> ignored_leap;

  bool is_steady() const { return !step && !is_behind; }
};

class RoundClock {
 public:
  // `is_stored` says that the earlier rounds are in a record, whose dates are trusted over this clock.
  RoundDate date(Instant now, const TimelineFacts& timeline, bool is_stored);

 private:
  struct Step {
    Millis size{};
    Time at;
    WallTime last_round;  // before it
    Period gap;           // the rounds after this were dated by the clock as the step left it

    bool is_undone_by(Millis step, Time now) const;
  };

  bool may_ignore_leap(Millis leap, Time now, const TimelineFacts& timeline) const;
  RoundDate follow(Instant now, const TimelineFacts& timeline, bool is_stored);

  std::optional<Time> began_;
  std::optional<Instant> last_reading_;  // without a leap that is ignored
  std::optional<Step> last_step_;
  std::optional<Step> ignored_;
};

}  // namespace pmad
