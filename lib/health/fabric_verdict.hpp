// From a round of a sweep and its history to the judge's findings for each cable.
#pragma once

#include "counters/change.hpp"
#include "health/finding.hpp"
#include "health/thresholds.hpp"
#include "history/fabric_history.hpp"

namespace pmad {

// Without a baseline, a sweep that repeats judges this much of the past.
inline constexpr Millis kRecentWindow = 1h;

// What the hosts said of themselves, by the port that was asked.
using HostVerdicts = std::map<PortKey, std::vector<Finding>>;

// What a round is held against.
struct Criteria {
  Thresholds thresholds;
  const Ports* previous = nullptr;  // the round before
  const Ports* since = nullptr;     // only what is new since then counts

  std::optional<Change> last_interval(const FabricPort& port) const;
  std::optional<Change> change_since(const FabricPort& port) const;
};

// The kind of a cable's row, worst first.
enum class Trouble : uint8_t {
  down,
  degraded,
  unhealthy,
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
  saturated
};
std::string_view to_string(Trouble trouble);

struct CableFinding {
  const FabricPort* port = nullptr;  // the end that is worse off, which is the near side of the findings
  Trouble trouble{};
  std::vector<Finding> findings;    // worst first, and never empty
  const FabricPort* far = nullptr;  // the other end, if it is known

  Severity severity() const { return findings.front().severity; }
  bool is_fault() const { return findings.front().is_fault(); }
};

// One for each cable that has any finding, worst first. The history includes this round.
std::vector<CableFinding> judge_cables(const Ports& ports, const HostVerdicts& verdicts,
                                       const FabricHistory& history, const Criteria& criteria, WallTime now);

}  // namespace pmad
