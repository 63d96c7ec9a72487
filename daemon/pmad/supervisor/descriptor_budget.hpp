// Ports are started only while their descriptors fit, so that the last one takes nothing from the others.
#pragma once

#include <cstddef>

#include "counters/table.hpp"
#include "judge/thresholds.hpp"
#include "rdma/inventory.hpp"
#include "sysfs/roce_interface.hpp"

namespace pmad {

struct DescriptorBudget {
  size_t samplers = 0;
  size_t packet_threads = 0;

  // Each with room for what it opens for a moment.
  constexpr size_t needed() const {
    constexpr size_t kForTheDaemon = 32;
    return kForTheDaemon + (4 * samplers) + (8 * packet_threads);
  }

  // With every file of a sample held open, and a crowd at the control socket.
  constexpr size_t comfortable() const {
    constexpr size_t kFilesOfASample =
        kCounterCount + kRetransmissionCounters.size() + LinkReader::kFiles + RoceInterface::kFiles;
    return needed() + (kFilesOfASample * samplers) + 128;
  }
};

}  // namespace pmad
