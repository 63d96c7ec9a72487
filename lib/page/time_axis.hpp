// Places times on a page. The script gets no times, so it needs no time zone.
#pragma once

#include <cstddef>
#include <cstdint>

#include "json/json.hpp"
#include "model/report.hpp"

namespace pmad {

// A window has this many steps on the time line, and this many bins in a plot.
inline constexpr int64_t kAxisSteps = 1'000'000;
inline constexpr int64_t kPlotBins = 96;

// From 0 to `steps`. A time outside the window is at its edge.
int64_t position_in(Period window, WallTime time, int64_t steps = kAxisSteps);

// The Axis of page/data.js.
Json axis_json(const Report& report);

}  // namespace pmad
