// The PerfMgt passes of a sweep. Each visits many agents at a time, as stock programs would reach them.
#pragma once

#include <functional>

#include "client/routing.hpp"
#include "fabric/topology.hpp"

namespace pmad {

// The ports behind one LID.
using AgentPorts = std::vector<FabricPort*>;

// The ports that have no error and that `chosen` accepts.
std::vector<AgentPorts> by_agent(Ports& ports, const std::function<bool(const FabricPort&)>& chosen);

struct SweepPlan {
  RouteChoices route;
  CounterSet wanted = kAllCounters;  // others may be absent from the results
  bool fec_everywhere = false;       // and not only on ports with errors
  std::function<void(size_t finished, size_t total)> progress = [](size_t, size_t) {};
};

// Gives each port its counters, or an error.
void read_counters(Router& router, Ports& ports, const SweepPlan& plan);

using FecLayouts = std::map<PortKey, DetailLayout>;
void read_details(Router& router, const std::vector<AgentPorts>& agents, const FecLayouts& layouts,
                  const RouteChoices& route);

// On each port that was read, which then holds the values after that. Returns what went wrong.
std::vector<std::string> clear_errors(Router& router, Ports& ports, const RouteChoices& route);

}  // namespace pmad
