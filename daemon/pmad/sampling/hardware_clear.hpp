// `clear_saturated`: resets the hardware's error counters before they stop counting.
#pragma once

#include <functional>

#include "counters/table.hpp"
#include "rdma/claim.hpp"
#include "rdma/inventory.hpp"

namespace pmad {

// PortXmitWait is never cleared alone: at any fall among these, OpenSM counts the others again.
inline constexpr CounterSet kClearedInHardware{counters_in(Group::error, Group::congestion)};

enum class ClearResult : uint8_t {
  sent,
  not_the_driver,  // a local MAD would reach an agent, not the hardware
  unknown,         // the port cannot ask itself at present
};

// Gives the driver a Set through the port's claim, if it has one, or else at the port's own address, if the
// driver answers there. `sample` is called just before.
ClearResult clear_hardware_errors(const PortId& port, const Claim* claim,
                                  const std::function<void()>& sample);

}  // namespace pmad
