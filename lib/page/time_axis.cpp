#include "page/time_axis.hpp"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <string>

#include "render/report_text.hpp"

namespace pmad {
namespace {

constexpr int64_t kMostTicks = 6;

Millis tick_interval(Millis length) {
  constexpr auto kRoundTimes =
      std::to_array<Millis>({1s, 5s, 15s, 30s, 1min, 2min, 5min, 10min, 15min, 30min, 1h, 2h, 3h, 6h, 12h});
  const auto* fitting = std::ranges::lower_bound(kRoundTimes, length / kMostTicks);
  return fitting != kRoundTimes.end() ? *fitting : std::chrono::ceil<std::chrono::days>(length / kMostTicks);
}

// Ticks stand at round local times, so they move with a change of the zone's offset.
Json ticks_json(const Report& report) {
  const Period window = report.window;
  const Millis interval = tick_interval(window.length());
  const Millis round = std::min<Millis>(interval, 24h);
  const auto next_round = [&](WallTime time) {
    const Millis local = time.time_since_epoch() + report.zone(time);
    return time + ((round - (local % round)) % round);
  };
  Json ticks = Json::array();
  for (WallTime time = window.since;; time += interval - (round / 2)) {
    const WallTime guess = next_round(time);
    const WallTime moved = guess + report.zone(time) - report.zone(guess);
    time = round > 1h && moved >= time ? moved : guess;
    if (time > window.until) return ticks;
    const std::string text = iso_8601(time, report.zone);
    const std::string clock = text.substr(11, interval < 1min ? 8 : 5);
    ticks.push_back({position_in(window, time),
                     clock == "00:00" ? text.substr(5, 5) : clock + offset_if_repeated(time, report.zone)});
  }
}

}  // namespace

int64_t position_in(Period window, WallTime time, int64_t steps) {
  const double share = to_seconds(std::clamp(time, window.since, window.until) - window.since) /
                       to_seconds(std::max(window.length(), 1ms));
  return static_cast<int64_t>(share * static_cast<double>(steps));
}

Json axis_json(const Report& report) {
  const Period window = report.window;
  Json edges = Json::array();
  for (int64_t edge = 0; edge <= kPlotBins; ++edge) {
    const WallTime time = window.since + (window.length() * edge / kPlotBins);
    edges.push_back(short_time(time, window.until, report.zone) + offset_if_repeated(time, report.zone));
  }
  Json gaps = Json::array();
  for (const auto& [since, until] : report.gaps)
    gaps.push_back({position_in(window, since), position_in(window, until)});
  return {{"steps", kAxisSteps}, {"ticks", ticks_json(report)}, {"binEdges", edges}, {"gaps", gaps}};
}

}  // namespace pmad
