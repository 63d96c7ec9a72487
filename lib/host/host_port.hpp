// From a port's history on its host to the judge's findings.
#pragma once

#include "history/history.hpp"
#include "history/port_label.hpp"
#include "judge/finding.hpp"
#include "judge/thresholds.hpp"

namespace pmad {

struct Limits {
  double expect_gbps = 0;
  Thresholds thresholds;

  // Merges the two sets of limits. Where both set one, that of `other` wins.
  Limits overridden_by(const Limits& other) const;
  bool operator==(const Limits&) const = default;
};

struct HostPort {
  PortLabel label;
  History history;
  Limits limits;          // from the configuration
  bool is_fresh = false;  // a sample came in time
  bool is_named = false;  // by the configuration

  // Whether jobs depended on the port in that condition.
  bool is_rail(const Condition& condition) const;
};

// After `start`, up to and including `end`, on one port's clock.
struct PortWindow {
  Time start;
  Time end;
  Instant now;
};

// The counts in the window, and `condition` unless that is null. `sibling_gbps` is the best rate among the
// host's like adapters.
std::vector<Finding> judge_host_port(const HostPort& port, const Limits& limits, PortWindow window,
                                     const Condition* condition, double sibling_gbps);
// Why nothing can be said of a part of the window.
std::optional<Finding> unwatched_part(const History& history, PortWindow window);

}  // namespace pmad
