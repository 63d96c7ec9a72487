// Each pmad gives the verdict on its whole host, and a host has as many as it has ports.
#pragma once

#include "topology/topology.hpp"

namespace pmad {

// Leaves each finding with the port that it is about. One about a port that the sweep did not reach stays
// with the first port of that host.
void share_out_verdicts(Ports& ports);

}  // namespace pmad
