// A finding in words. The result may hold other people's text.
#pragma once

#include <string>

#include "judge/finding.hpp"

namespace pmad {

// What follows the name of a port or a cable: "link went down 3 times".
std::string finding_text(const Finding& finding);

// "12%", or "0.4%".
std::string percent(double share);
// "1.0e-10", or "0".
std::string ber_text(double rate);

}  // namespace pmad
