// The one judge of a link. `check`, `sweep`, in-band verdicts and metrics all ask it.
#pragma once

#include <vector>

#include "health/finding.hpp"
#include "health/thresholds.hpp"
#include "history/counts.hpp"

namespace pmad {

struct PhyReading;

struct PhyFacts {
  const PhyReading* reading = nullptr;   // null unless the physical layer was read
  std::optional<double> usual_raw_rate;  // of like cables
};

struct LinkFacts {
  Period window;
  // These are left empty to judge the counts alone, as for a window that has ended.
  std::optional<LinkState> state;
  std::optional<WallTime> state_since;
  std::optional<LinkRate> rate;
  std::vector<ExpectedRate> expected;
  uint8_t enabled_lanes = 0;  // the most that both ends allow; 0 if that is not known

  EndFacts near;
  std::optional<EndFacts> far;  // empty for a host that knows its own end alone
  std::array<PhyFacts, 2> phy;  // by Side
};

// Worst first. A threshold replaces the rule for its counter.
std::vector<Finding> judge_link(const LinkFacts& link, const Thresholds& thresholds);

}  // namespace pmad
