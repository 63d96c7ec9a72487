// Reads every port of a subnet, as stock programs would see it, many at a time.
#pragma once

#include <functional>
#include <span>

#include "client/remote_agent.hpp"

namespace pmad {

struct CableEnd {
  Guid guid{};  // the port's
  Guid node_guid{};
  std::string node_name;  // other people's text
  uint8_t port = 0;
};

struct FabricPort {
  CableEnd self;
  std::optional<CableEnd> peer;
  Lid lid{};  // of its agent; a switch's ports share one
};

struct PortResult {
  PortReading counters;
  std::string error;  // empty if the port was read
};

struct SweepPlan {
  RouteChoices route;
  CounterSet wanted = kAllCounters;  // others may be absent from the results
  std::function<void(size_t finished)> progress = [](size_t) {};
};

// Ports of one node stand next to each other in `ports`.
Task<std::vector<PortResult>> sweep(Router& router, Transport& clock, std::span<const FabricPort> ports,
                                    SweepPlan plan);

}  // namespace pmad
