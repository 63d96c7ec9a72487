#pragma once

#include "health/finding.hpp"

namespace pmad {

// What an operator should do next, in a sentence or two. Empty if there is nothing to do.
std::string_view advice_for(const Finding& finding);

}  // namespace pmad
