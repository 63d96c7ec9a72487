// A host answers with its whole verdict on each of its ports, so the sweep gets the same findings often.
#pragma once

#include "model/snapshot.hpp"

namespace pmad {

// Leaves each finding with the port that it is about. One about a port that the sweep did not reach stays
// with the first port of that host, and is the only kind that keeps the name of its port.
void share_out_verdicts(const Ports& ports, HostVerdicts& verdicts);
// Leaves a host's rails at the first of its entries in a list.
void keep_rails_once(Ports& ports);

}  // namespace pmad
