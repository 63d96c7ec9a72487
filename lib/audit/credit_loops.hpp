// Routes whose ports wait for each other's buffers in a cycle. Only their VLs can then keep them apart.
#pragma once

#include <cstdint>
#include <vector>

#include "model/snapshot.hpp"

namespace pmad {

struct SuspectPath {
  struct Hop {
    uint8_t in_port = 0;
    const Port* exit = nullptr;
  };

  const Port* from = nullptr;
  Lid to{};
  std::vector<Hop> hops;  // between switches, and on the cycles
};

// The paths whose SLs and VLs decide whether there is a credit loop. None if the ports have no cycle.
std::vector<SuspectPath> suspect_paths(const FabricSnapshot& snapshot);

}  // namespace pmad
