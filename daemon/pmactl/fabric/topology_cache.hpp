#pragma once

#include "topology/topology.hpp"

namespace pmad {

// The ports and cables in a file from `ibnetdiscover --cache`.
Ports load_topology_cache(const std::string& file, const NodeNames& names);

}  // namespace pmad
