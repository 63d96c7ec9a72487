// Finds the places where a fabric departs from its own cabling pattern.
#pragma once

#include <vector>

#include "assess/found.hpp"

namespace pmad {

// A pattern is applied only where most of the fabric obeys it.
std::vector<Found> compare_with_pattern(const Ports& ports, const PortNames& name_of);

}  // namespace pmad
