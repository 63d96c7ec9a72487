// From findings about single cables to one finding for each cause.
#pragma once

#include "health/fabric_outages.hpp"
#include "health/fabric_verdict.hpp"

namespace pmad {

// An outage, with what was found on its links.
struct OutageFinding : Outage {
  FabricPort stand_in;                              // for the switch or host, which has no port in the fabric
  std::map<PortKey, std::vector<Finding>> effects;  // by the first end of a link
};

// Adds what a plan, a baseline or the fabric's pattern says of the cabling, and replaces the findings on the
// links of a switch or host that is gone with one. The worst stays first.
void find_causes(std::vector<CableFinding>& cables, const Ports& ports, const Criteria& criteria);

}  // namespace pmad
