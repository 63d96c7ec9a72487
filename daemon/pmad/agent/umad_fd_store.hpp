// Keeps each port's QP1 registration open beyond its thread, and through systemd beyond the process.
//
// With no agent registered the kernel answers PerfMgt with an error that OpenSM reads as zero counters.
// While a copy of the descriptor is open, requests queue up instead, for the next pmad to answer.
#pragma once

#include <functional>
#include <map>

#include "os/fd.hpp"
#include "os/guarded.hpp"
#include "rdma/inventory.hpp"

namespace pmad {

class UmadFdStore {
 public:
  // Takes over the descriptors that systemd passed in.
  UmadFdStore();

  // A copy of the port's descriptor, unless there is none or its device is gone.
  Fd find(const PortId& port);
  void keep(const PortId& port, int fd);
  // Gives up the registration of every port for which `wanted` is false.
  void release_unless(const std::function<bool(const std::string& port_name)>& wanted);
  // Closes this process's copies and leaves systemd's.
  void close_all() { descriptors_.store({}); }

 private:
  using Descriptors = std::map<std::string, Fd>;

  Guarded<Descriptors> descriptors_;
};

}  // namespace pmad
