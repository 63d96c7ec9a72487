// From a round's links and counters to what is wrong with each cable.
#pragma once

#include "counters/change.hpp"
#include "health/thresholds.hpp"
#include "topology/topology.hpp"

namespace pmad {

std::string_view to_string(Trouble trouble);

// What a round is held against.
struct Criteria {
  Thresholds thresholds;  // 0 for an error counter that has none
  CounterSet suppressed;
  const Ports* previous = nullptr;  // the round before
  const Ports* since = nullptr;     // only what is new since then counts

  std::optional<Change> last_interval(const FabricPort& port) const;
  std::optional<Change> change_since(const FabricPort& port) const;
};

struct CableFinding {
  const FabricPort* port = nullptr;  // the end that is worse off
  Trouble trouble{};                 // its worst
  bool is_fault = false;             // or only a note
  std::vector<std::string> causes;
};

// One for each cable that has any. Faults come first, the worst on top.
std::vector<CableFinding> judge_cables(const Ports& ports, const Criteria& criteria);

}  // namespace pmad
