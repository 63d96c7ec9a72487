#include "history/wall_clock.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <utility>

namespace pmad {
namespace {

// Both clocks are slewed alike, so less than this is only the time between reading one and the other.
constexpr Millis kSmallestStep = 500ms;

Millis offset_at(Instant now) {
  return now.wall.time_since_epoch() - std::chrono::floor<Millis>(now.time.time_since_epoch());
}

}  // namespace

void WallClock::note(Instant now) {
  if (settings.empty()) settings.push_back({Time{}, now.time, offset_at(now)});
  const Time last_noted = std::exchange(settings.back().until, now.time);
  if (std::chrono::abs(offset_at(now) - settings.back().offset) < kSmallestStep) {
    settings.back().offset = offset_at(now);
    return;
  }
  settings.push_back({last_noted, now.time, offset_at(now)});
  if (settings.size() > kMaxSettings) settings.erase(settings.begin());
}

Time WallClock::time_of(WallTime reading, Instant now) const {
  const auto by = [&](Millis offset) {
    constexpr Millis kCentury = 24h * 36500;  // nanoseconds hold no more than three
    return Time{std::clamp(reading.time_since_epoch() - offset, -kCentury, kCentury)};
  };
  WallClock clock = *this;
  clock.note(now);
  for (const auto& setting : std::views::reverse(clock.settings)) {
    const Time time = by(setting.offset);
    if (time >= setting.from && time <= setting.until) return time;
  }
  return by(offset_at(now));
}

std::string iso_8601(WallTime time, Zone zone) {
  using namespace std::chrono;
  const seconds ahead = zone(time);
  const auto local = floor<seconds>(time) + ahead;
  const year_month_day date{floor<days>(local)};
  const hh_mm_ss clock{local - floor<days>(local)};
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}{}{:02}:{:02}", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()),
                     clock.hours().count(), clock.minutes().count(), clock.seconds().count(),
                     ahead < 0s ? '-' : '+', abs(ahead) / 1h, abs(ahead) % 1h / 1min);
}

std::string short_time(WallTime time, WallTime now, Zone zone) {
  const std::string full = iso_8601(time, zone);
  const bool is_today = iso_8601(now, zone).starts_with(full.substr(0, 10));
  return (is_today ? "" : full.substr(5, 5) + " ") + full.substr(11, 8);
}

std::string span_text(Millis span) {
  const double seconds = std::chrono::duration<double>(span).count();
  if (span < 10s) return fmt::format("{:.1f} s", seconds);
  if (span < 2min) return fmt::format("{:.0f} s", seconds);
  return span < 2h ? fmt::format("{:.0f} min", seconds / 60) : fmt::format("{:.1f} h", seconds / 3600);
}

}  // namespace pmad
