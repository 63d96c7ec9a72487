// The rules that judge a link. `check`, `sweep`, in-band verdicts and metrics all use them.
#pragma once

#include <vector>

#include "history/counts.hpp"
#include "judge/finding.hpp"
#include "judge/thresholds.hpp"

namespace pmad {

struct LinkFacts {
  Period window;
  // A rise between two rounds counts in full, and as certain, if it overlaps the window.
  bool takes_whole_rises = false;
  // These are left empty to judge the counts alone, as for a window that has ended.
  std::optional<LinkState> state;
  std::optional<WallTime> state_since;
  std::optional<LinkRate> rate;
  std::vector<ExpectedRate> expected;
  uint8_t enabled_lanes = 0;  // the most that both ends allow; 0 if that is not known

  EndFacts near;
  std::optional<EndFacts> far;  // empty for a host that knows its own end alone
};

// Worst first. A threshold replaces the rule for its counter.
std::vector<Finding> judge_link(const LinkFacts& link, const Thresholds& thresholds);

}  // namespace pmad
