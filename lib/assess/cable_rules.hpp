// Applies the rules of lib/judge to one cable's history.
#pragma once

#include <optional>
#include <vector>

#include "assess/assess.hpp"
#include "assess/found.hpp"
#include "assess/restarts.hpp"

namespace pmad {

// The judge looks this far back from a count.
inline constexpr Millis kLookBack = 1h;

// Two ports that were cabled to each other, or a port without a known far end. What a port showed while it
// led elsewhere belongs to another cable.
struct Cable {
  PortRef near;  // the end that discovery reached, and of two such ends the switch
  std::optional<PortRef> far;
  std::array<const PortTimeline*, 2> pasts{};  // by Side

  static Cable between(const Timeline& timeline, const PortRef& near, const std::optional<PortRef>& far) {
    return {near, far, {&timeline.past_of(near), &timeline.past_of(far.value_or(near))}};
  }
};

// Those that were there in some part of the period.
std::vector<Cable> cables_in(const Timeline& timeline, Period period);

// The counts that bear on a period. One end of a link may count in the round after the other.
inline Period around(Period period) { return {period.since - kLookBack, period.until + 1min}; }

// What the ends of some cables counted around a window, and the restarts that explain some of it.
struct Counted {
  PortCounts counts;
  std::vector<Restart> restarts;
};
// Without cables, it is of the whole fabric.
Counted counted_around(Timeline& timeline, Period window, const std::vector<Cable>& only);

// What a round saw belongs to the window if the time since the round before overlaps it. `counts` is from
// counted_around().
std::vector<Finding> judge_cable(Timeline& timeline, const Cable& cable, const PortCounts& counts,
                                 const Question& question);

}  // namespace pmad
