// One cause for many lost links: a switch that has died, or a host that is switched off.
#pragma once

#include "topology/plan_match.hpp"

namespace pmad {

struct Outage {
  // A switch, switches that are cabled to each other, or a host's adapters. Those next to the live fabric.
  std::vector<std::shared_ptr<const Node>> nodes;
  std::string host;        // if the nodes are a host's
  bool is_silent = false;  // its links are up and it does not answer, so it may well be working

  // The first end of each is the one nearer to the live fabric, and links that reach it come first.
  std::vector<std::array<CableEnd, 2>> links;
  size_t switches_beyond = 0;               // that can be reached only through the nodes
  std::vector<std::string> hosts_cut_off;   // they have no link left
  std::vector<std::string> hosts_weakened;  // they have lost a link, and have another
};

// The cables that should be there are those of the plan, of earlier rounds or a cache, and those that were up
// in the baseline. Either may be null. The largest outage comes first.
std::vector<Outage> find_outages(const Ports& ports, const MatchedPlan* plan, const Ports* baseline);

}  // namespace pmad
