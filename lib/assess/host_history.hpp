// What listed hosts have said of a window, and when they said nothing.
#pragma once

#include "assess/assess.hpp"
#include "assess/found.hpp"

namespace pmad {

// The hosts' findings take the place of what `found` has of their counters.
void add_host_history(std::vector<Found>& found, Timeline& timeline, const Question& question);

}  // namespace pmad
