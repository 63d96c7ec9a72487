// A whole subnet's counters, as ibqueryerrors and pmactl print them.
#pragma once

#include <vector>

#include "harness/fabric.hpp"

namespace lab {

// By node GUID and port number.
using FabricCounters = std::map<std::pair<uint64_t, unsigned>, Counters>;

FabricCounters parse_ibqueryerrors(const std::string& text);
FabricCounters parse_sweep(const std::string& json);

// Reading counts as traffic, so each value must lie between an earlier and a later one of ibqueryerrors.
std::vector<std::string> disagreements(const FabricCounters& before, const FabricCounters& swept,
                                       const FabricCounters& after);

}  // namespace lab
