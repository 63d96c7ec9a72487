// The paths between two ends, with what the judge says of each link on them.
#pragma once

#include "health/cable_history.hpp"
#include "health/fabric_verdict.hpp"

namespace pmad {

struct RouteVerdict {
  std::vector<TracedPath> paths;
  std::map<PortKey, std::vector<Finding>>
      findings;  // by the port that a path leaves, which is their near side

  // The worst of the findings. A path that does not arrive is a fault, or unknown if its tables were not
  // read.
  Severity severity() const;
};

// Each way and for each LID. The ports of two hosts are paired in the order of their adapters' names.
std::vector<TracedPath> paths_between(const Ports& ports, const Routes& routes, HostPorts a, HostPorts b);

RouteVerdict judge_paths(std::vector<TracedPath> paths, const std::vector<CableFinding>& cables);
// From a record, by the hour that ends at `time`.
RouteVerdict judge_paths(std::vector<TracedPath> paths, RecordedFabric& fabric, WallTime time,
                         const Thresholds& thresholds);

}  // namespace pmad
