// From a round of a sweep and its history to the judge's findings for each cable.
#pragma once

#include "counters/change.hpp"
#include "health/finding.hpp"
#include "health/thresholds.hpp"
#include "history/fabric_history.hpp"

namespace pmad {

struct MatchedPlan;
struct OutageFinding;

// Without a baseline, a sweep that repeats judges this much of the past.
inline constexpr Millis kRecentWindow = 1h;

// What the hosts said of themselves, by the port that was asked.
using HostVerdicts = std::map<PortKey, std::vector<Finding>>;

// What a round is held against.
struct Criteria {
  Thresholds thresholds;
  const Ports* previous = nullptr;    // the round before
  const Ports* since = nullptr;       // only what is new since then counts
  const MatchedPlan* plan = nullptr;  // what it finds is a fault, new or not

  std::optional<Change> last_interval(const FabricPort& port) const;
  std::optional<Change> change_since(const FabricPort& port) const;
};

// The kind of a cable's row, worst first.
enum class Trouble : uint8_t {
  outage,
  miswired,
  down,
  degraded,
  unhealthy,
  moved,
  rail,
  same_leaf,
  uplinks,
  loop,
  duplicate,
  errors,
  module,
  marginal,
  discards,
  silent,
  unknown,
  warning,
  unstable,
  restarted,
  slow,
  congested,
  saturated,
  unplanned
};
std::string_view to_string(Trouble trouble);
Trouble trouble_of(const Finding& finding);

struct CableFinding {
  const FabricPort* port = nullptr;  // the end that is worse off, which is the near side of the findings
  Trouble trouble{};
  std::vector<Finding> findings;                // worst first, and never empty
  const FabricPort* far = nullptr;              // the other end, if it is known
  std::optional<CableEnd> belongs;              // where the far end of a miswired cable should be
  std::shared_ptr<const OutageFinding> outage;  // then `port` only stands in for the node that is gone

  Severity severity() const { return findings.front().severity; }
  bool is_fault() const { return findings.front().is_fault(); }
  // The row is about the node of `port`, and not about that cable.
  bool is_about_node() const;
};

// One for each cable that has any finding, worst first. The history includes this round.
std::vector<CableFinding> judge_cables(const Ports& ports, const HostVerdicts& verdicts,
                                       const FabricHistory& history, const Criteria& criteria, WallTime now);

}  // namespace pmad
