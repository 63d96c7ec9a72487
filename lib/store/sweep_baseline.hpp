#pragma once

#include "topology/topology.hpp"

namespace pmad {

// The ports of the last round in the output of `sweep --json`, of any version. `now` and `unix_now`
// are one moment. Throws, naming the file.
Ports parse_baseline(std::string_view json, const std::string& file_name, Time now, double unix_now);

}  // namespace pmad
