// Walks the subnet by directed route, a hop at a time. It changes nothing and needs no subnet manager.
#pragma once

#include "client/smp_client.hpp"
#include "model/port.hpp"

namespace pmad {

// Every port of every switch, and each adapter's port that has a link. Throws if the local port does not
// answer. A node that does not give its description keeps the name that it has in `earlier`.
// A cable between switches is followed from one end only, which halves the SMPs.
Ports discover(SmpClient& smp, const Ports& earlier = {});

}  // namespace pmad
