// The optional attributes of the ports that a sweep has read.
#pragma once

#include "client/smp_client.hpp"
#include "subnet/port_counters.hpp"

namespace pmad {

// Reads FEC's counters, and the details of the counters that have counted. A port with FEC and no errors
// costs one request. `smp` is null if the subnet could not be discovered.
void read_port_details(Router& router, SmpClient* smp, Ports& ports, const ReadingOptions& options);

}  // namespace pmad
