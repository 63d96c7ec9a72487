// Cycles in a directed graph.
#pragma once

#include <cstdint>
#include <vector>

namespace pmad {

// The vertices that each vertex leads to.
using Successors = std::vector<std::vector<uint32_t>>;

// Leaves only the edges that lie on a cycle, or between two.
void keep_cycles(Successors& graph);

// Its vertices in order, from the lowest. Empty if the graph has no cycle.
std::vector<uint32_t> shortest_cycle(Successors graph);

}  // namespace pmad
