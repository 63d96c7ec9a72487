// A fabric as one round saw it.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "counters/change.hpp"
#include "judge/finding.hpp"
#include "model/routes.hpp"

namespace pmad {

// What the hosts said of themselves, by the port that was asked.
using HostVerdicts = std::map<PortRef, std::vector<Finding>>;

// How much of a cabling plan a round could check.
struct PlanCount {
  size_t cables = 0;
  size_t checked = 0;  // the round saw what is plugged in at one end or both
  size_t with_rate = 0;
  size_t rows_with_one_end = 0;
};

struct FabricSnapshot {
  Ports ports;
  std::string subnet;    // its name in metrics and in a record
  Instant taken;         // when the round ended
  bool has_time = true;  // an early baseline has none, and so gives counts but no rates
  Time began;            // to read the counters
  Duration took{};
  std::string why_not_discovered;  // if the ports are only those that were known
  bool through_pmad = false;       // it was looked for, so each port can say who answered
  bool has_phy = false;            // every cable was asked for its physical layer
  HostVerdicts verdicts;
  Lid local_lid{};  // of the port that swept
  Lid manager{};
  Routes routes;
  SubnetChecks checks{};     // for which it was read
  uint16_t sls_in_use = 0;   // a bit for each SL that the subnet administrator gave for a path
  bool is_changing = false;  // each reading of the subnet gave other faults
  uint32_t anonymized = 0;   // if not 0, snapshots with the same number have the same made-up names
  std::optional<PlanCount> plan_count;

  // The middle of reading the counters.
  WallTime read_time() const { return taken.wall_of(began + (took / 2)); }
  size_t missing() const;
  size_t unexplored() const;
  bool is_complete() const;

  // What a later reading of the port has counted since this snapshot. Empty unless it continues this one's.
  std::optional<Change> change_to(const Port& later) const;
};
using SnapshotPtr = std::shared_ptr<const FabricSnapshot>;

// The same, for a snapshot that may be null.
inline std::optional<Change> change_since(const SnapshotPtr& earlier, const Port& port) {
  return earlier ? earlier->change_to(port) : std::nullopt;
}

}  // namespace pmad
