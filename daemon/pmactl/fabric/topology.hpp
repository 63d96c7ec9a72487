#pragma once

#include "fabric/sweep.hpp"
#include "port/connection.hpp"

namespace pmad {

// Every port of the subnet, from libibnetdisc or from the file that --load-cache names.
std::vector<FabricPort> find_topology(const Options& options, const PortId& from, const NodeNames& names);

}  // namespace pmad
