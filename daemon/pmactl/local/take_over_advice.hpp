// What `doctor` says about the kernel module.
#pragma once

#include "host/port_json.hpp"
#include "rdma/inventory.hpp"

namespace pmad {

struct TakeOverAdvice {
  std::string to_mend;
  std::string note;
};

// `served` is the daemon's status of the port, or null.
TakeOverAdvice advise_on_take_over(const DeviceInfo& device, const PortInfo& port, bool driver_answers,
                                   const Json* served);

}  // namespace pmad
