// Which links a set of hosts may use among themselves.
#pragma once

#include <map>
#include <vector>

#include "model/report.hpp"
#include "model/routes.hpp"

namespace pmad {

// Has an entry for both ends of each link. Only traffic between two different hosts counts.
std::map<PortRef, LinkUse> links_used(const Ports& ports, const Routes& routes,
                                      const std::vector<PortList>& hosts);

}  // namespace pmad
