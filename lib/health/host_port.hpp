// From a port's history on its host to the judge's findings.
#pragma once

#include "health/finding.hpp"
#include "health/thresholds.hpp"
#include "history/history.hpp"
#include "topology/port_label.hpp"

namespace pmad {

struct Limits {
  double expect_gbps = 0;
  Thresholds thresholds;

  // With those of `other` where both have one.
  Limits overridden_by(const Limits& other) const;
  bool operator==(const Limits&) const = default;
};

// About the present, and about what happened after `start`.
std::vector<Finding> judge_host_port(const PortLabel& label, const History& history, const Limits& limits,
                                     Time start, Instant now);

}  // namespace pmad
