// The rules for counts that mean something only beside the time that passed: the durations of pauses, and the
// bits that FEC corrected.
#pragma once

#include "judge/judge.hpp"

namespace pmad {

bool is_share_of_time(std::string_view counter);

// For the near end. A pause's duration goes into the finding about its count, which `findings` may have.
void judge_time_shares(const LinkFacts& link, const Thresholds& thresholds, std::vector<Finding>& findings);

}  // namespace pmad
