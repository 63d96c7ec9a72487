// A finding in words. The result may hold other people's text.
#pragma once

#include <string>
#include <string_view>

#include "judge/finding.hpp"

namespace pmad {

// What follows the name of a port or a cable: "link went down 3 times". `peer` names the other end.
std::string finding_text(const Finding& finding, std::string_view peer = "the far end");

// "12%", or "0.4%".
std::string percent(double share);
// "1.0e-10", or "0".
std::string ber_text(double rate);

}  // namespace pmad
