// The one way from a fabric's timeline to a report, for sweep, explain, route and cable.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "judge/thresholds.hpp"
#include "model/report.hpp"

namespace pmad {

// A sweep without a baseline, and a route, judge this much of the past.
inline constexpr Millis kRecentWindow = 1h;

// The names take every form that a Directory knows.
struct FabricScope {
  ScopeKind kind = ScopeKind::fabric;
  std::vector<std::string> names;  // the hosts, the node with the cable, or the two ends of the paths
  std::optional<uint8_t> port;     // of the cable
};

struct Question {
  Period window;
  FabricScope scope;
  Thresholds thresholds;
  // The window ends with the timeline's latest snapshot. That snapshot's undated counts and the hosts' own
  // verdicts are then judged too.
  bool is_present = false;
  Zone zone = nullptr;         // for the report's times
  bool wants_details = false;  // of each cable, as a page shows them
  bool is_audit = false;

  // Planned work and repairs are not faults of the fabric or of a cable, but they are faults for a job.
  bool excuses_work() const { return scope.kind == ScopeKind::fabric || scope.kind == ScopeKind::cable; }
};

// Throws if a name fits nothing or too much.
Report assess(Timeline& timeline, const Question& question);

// The port whose cable a scope asks about. Without a name, it is the one that swept.
const Port& asked_port(const FabricSnapshot& snapshot, const FabricScope& scope);
std::array<PortList, 2> asked_ends(const FabricSnapshot& snapshot, const FabricScope& scope);

}  // namespace pmad
