// A whole subnet's counters, as ibqueryerrors and pmactl print them.
#pragma once

#include <vector>

#include "harness/fabric.hpp"

namespace lab {

// By node GUID and port number.
using FabricCounters = std::map<std::pair<uint64_t, unsigned>, Counters>;

FabricCounters parse_ibqueryerrors(const std::string& text);
FabricCounters parse_sweep(const std::string& json);

// These three are by port GUID. A link reads "active 4X 2.5 to 0x2 port 3", or "down".
using FabricLinks = std::map<std::pair<uint64_t, unsigned>, std::string>;
FabricLinks parse_iblinkinfo(const std::string& one_line_each);
FabricLinks parse_sweep_links(const std::string& json);
// The counters that a sweep's findings name as faults.
FabricCounters parse_sweep_faults(const std::string& json);

// Reading counts as traffic, so each value must lie between an earlier and a later one of ibqueryerrors.
std::vector<std::string> disagreements(const FabricCounters& before, const FabricCounters& swept,
                                       const FabricCounters& after);

}  // namespace lab
