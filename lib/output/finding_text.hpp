// A finding in words. The result may hold other people's text.
#pragma once

#include "health/finding.hpp"

namespace pmad {

// What follows the port's name in a verdict: "link went down 3 times".
std::string finding_text(const Finding& finding);
// What stands beside a cable in a sweep, by the names of the counters: "LinkDownedCounter +3 at both ends".
std::string cause_text(const Finding& finding);

// "12%", or "0.4%".
std::string percent(double share);

}  // namespace pmad
