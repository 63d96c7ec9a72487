#pragma once

#include <string>
#include <vector>

#include "model/report.hpp"

namespace pmad {

// The subnet managers, the limits of the checks, and what they found. These are safe to print.
std::vector<std::string> audit_summary(const Report& report);

}  // namespace pmad
