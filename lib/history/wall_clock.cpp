#include "history/wall_clock.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <utility>

namespace pmad {
namespace {

// A smaller change of offset is no step of the clock. It is the delay between reading the two clocks.
constexpr Millis kSmallestStep = 500ms;
constexpr size_t kMaxEarlierBoots = 64;

Millis offset_at(Instant now) {
  return now.wall.time_since_epoch() - std::chrono::floor<Millis>(now.time.time_since_epoch());
}

}  // namespace

void WallClock::note(Instant now) {
  if (settings.empty())
    settings.push_back(
        {earlier_boots.empty() ? Time{} : earlier_boots.back().until, now.time, offset_at(now)});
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
  Time next_boot = clock.settings.front().from;
  if (earlier_boots.empty() || by(offset_at(now)) > std::max(next_boot, Time{})) return by(offset_at(now));
  for (const auto& boot : std::views::reverse(earlier_boots)) {
    if (by(boot.offset) >= boot.from) return std::min(by(boot.offset), next_boot);
    next_boot = boot.from;
  }
  return by(earlier_boots.front().offset);
}

WallTime WallClock::reading_at(Time time, Instant now) const {
  const auto boot = std::ranges::lower_bound(earlier_boots, time, {}, &Setting::until);
  if (boot == earlier_boots.end()) return now.wall_of(time);
  return WallTime{std::chrono::floor<Millis>(time.time_since_epoch()) + boot->offset};
}

void WallClock::end_boot(Time end, Duration shift) {
  if (!settings.empty()) {
    const Millis offset = settings.back().offset;
    if (earlier_boots.empty() || std::chrono::abs(offset - earlier_boots.back().offset) >= kSmallestStep)
      earlier_boots.push_back({std::max(settings.front().from, Time{}), end, offset});
    earlier_boots.back().until = end;
    if (earlier_boots.size() > kMaxEarlierBoots) earlier_boots.erase(earlier_boots.begin());
    settings.clear();
  }
  for (Setting& boot : earlier_boots)
    boot = {boot.from + shift, boot.until + shift, boot.offset - std::chrono::round<Millis>(shift)};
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
