#include "model/round_clock.hpp"

#include <algorithm>
#include <utility>

#include "model/watched_time.hpp"

namespace pmad {
namespace {

constexpr Millis kLeastStep = 5s;
// Steps that are further apart than this have nothing to do with each other.
constexpr Millis kLongestWrongClock = 24h;
constexpr Millis kLongestClockWrongByHours = 24h * 7;
// A sweep or a record that is younger may have begun before its host's clock was first set.
constexpr Millis kTimeToSetClock = 1h;
constexpr Millis kLongestIgnoredLeap = 1h;

// The gap that the clock left when it leapt ahead by about this much, perhaps while no sweep ran.
std::optional<Period> gap_of_leap(const std::vector<Period>& watched, Millis leap) {
  if (leap <= kLongGap) return std::nullopt;
  const WallTime earliest = watched.back().until - std::max(leap, kLongestWrongClock);
  for (size_t index = watched.size() - 1; index > 0 && watched[index].since >= earliest; --index) {
    const Period gap{watched[index - 1].until, watched[index].since};
    if (gap.length() > std::max(kLongGap, leap - kLongGap)) return gap;
  }
  return std::nullopt;
}

// Moves the rounds after the gap, but not back beyond its start.
Redating across(Period gap, Millis by) {
  return {gap.since, std::max(by, std::min(3ms - gap.length(), 0ms))};
}

}  // namespace

// A rise begins a millisecond after the round before it.
WallTime Redating::operator()(WallTime time) const {
  return time <= after + 1ms || time == WallTime::max() ? time : std::max(time + by, after + 2ms);
}

bool RoundClock::Step::is_undone_by(Millis step, Time now) const {
  using std::chrono::abs;
  return abs(size + step) < abs(size) / 2 &&
         now - at < (abs(size) > kLongGap ? kLongestClockWrongByHours : kLongestWrongClock);
}

// A forward jump of the clock is ignored at first. Following it would end all alerts, and could make a reboot
// look like an outage of a year.
RoundDate RoundClock::date(Instant now, const TimelineFacts& timeline, bool is_stored) {
  const Millis leap = last_reading_ ? now.wall - last_reading_->wall_of(now.time) : 0ms;
  began_ = began_.value_or(now.time);
  if (leap <= kLongGap) {
    ignored_.reset();
  } else if (ignored_ && now.time - ignored_->at >= kLongestIgnoredLeap) {
    // The jump has lasted, so it is accepted. It is handled as a backward step that is now being undone.
    const Step ignored = *ignored_;
    ignored_.reset();
    last_step_ = {-leap, ignored.at, ignored.last_round, ignored.gap};
    RoundDate date = follow(now, timeline, is_stored);
    last_step_ = {leap, ignored.at, ignored.last_round, date.correction.redating(ignored.gap)};
    return date;
  } else if (ignored_ || may_ignore_leap(leap, now.time, timeline)) {
    RoundDate date = follow({now.time, now.wall - leap}, timeline, is_stored);
    if (ignored_) return date;
    const WallTime end = timeline.watched.back().until;
    ignored_ = {leap, now.time, end, {end, date.time}};
    date.ignored_leap = leap;
    return date;
  }
  return follow(now, timeline, is_stored);
}

// A jump is not ignored if it probably corrects a wrong clock.
bool RoundClock::may_ignore_leap(Millis leap, Time now, const TimelineFacts& timeline) const {
  const bool is_behind = last_reading_ && timeline.watched.back().until - last_reading_->wall >= kLeastStep;
  return now - began_.value_or(now) >= kTimeToSetClock && !is_behind &&
         !(last_step_ && last_step_->is_undone_by(leap, now));
}

RoundDate RoundClock::follow(Instant now, const TimelineFacts& timeline, bool is_stored) {
  const std::optional<Instant> last = std::exchange(last_reading_, now);
  const std::vector<Period>& watched = timeline.watched;
  RoundDate date{now.wall};
  if (watched.empty()) return date;
  const WallTime end = watched.back().until;
  const Millis elapsed = last ? std::max(std::chrono::floor<Millis>(now.time - last->time), 0ms) : 0ms;
  const Millis step = last ? now.wall - last->wall - elapsed : std::min(now.wall - end, 0ms);
  if (std::chrono::abs(step) >= kLeastStep) date.step = step;

  // The rounds after `gap` had a wrong clock, and are moved by what this one differs from them.
  std::optional<Period> gap;
  Millis error = now.wall - (end + elapsed);
  auto& [redating, doubted] = date.correction;
  const std::optional<Step> earlier = date.step ? std::exchange(last_step_, {}) : std::nullopt;
  const bool is_undone = earlier && earlier->is_undone_by(step, now.time);
  const auto leap = date.step ? gap_of_leap(watched, -error) : std::nullopt;
  const bool is_new = date.step && last && end - watched.front().since < kTimeToSetClock;
  if (is_undone) {
    gap = earlier->gap;
    doubted = {earlier->last_round, end};
  } else if (leap) {
    gap = leap;
    doubted = {leap->since, end};
    // A new sweep cannot tell how long ago those rounds were. They are dated early, so that its first counts
    // cover all the time in which no sweep ran.
    if (!last) error = std::min(error, 1min - leap->length());
  } else if (-error >= kLeastStep && (is_new || !is_stored)) {
    gap = {WallTime(), watched.front().since};
  }
  if (gap) redating = across(*gap, error);
  if (doubted) doubted = redating(*doubted);

  // A clock that is still behind may be the wrong one. Rounds go on at half its pace until it has caught up.
  date.time = std::max(now.wall, redating(end) + std::max(elapsed / 2, 1ms));
  date.is_behind = redating(end) + elapsed - now.wall >= kLeastStep;
  if (date.is_behind) {
    const Period repeated{now.wall - (last ? elapsed : timeline.longest_gap),
                          now.wall + timeline.longest_gap};
    doubted = hull_of(repeated, doubted.value_or(repeated));
  }

  if (date.step && !is_undone)
    last_step_ = {step, now.time, redating(end), gap ? redating(*gap) : Period{end, date.time}};
  return date;
}

}  // namespace pmad
