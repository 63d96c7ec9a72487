// Keeps each port's QP1 registration open beyond its thread, and through systemd beyond the process.
//
// With no agent registered the kernel answers PerfMgt with an error that OpenSM reads as zero counters.
// While a copy of the descriptor is open, requests queue up instead, for the next pmad to answer.
#pragma once

#include <functional>
#include <map>
#include <span>

#include "agent/claim_store.hpp"
#include "os/guarded.hpp"
#include "rdma/umad_port.hpp"

namespace pmad {

class UmadFdStore {
 public:
  // Takes over the descriptors that systemd passed in.
  UmadFdStore();

  // The port's QP1, under the registration that is kept, or else under a new one. Any thread may call it.
  // `prepare` is told first whether it will be a new one.
  UmadPort open_registered(const PortInfo& port, const std::function<void(bool is_new)>& prepare);
  // Gives up the registrations and claims of these ports, and those of devices that are gone.
  void release(std::span<const PortInfo> unwanted);
  std::vector<PortId> registered_ports();
  ClaimStore& claims() { return claims_; }

 private:
  struct Kept {
    Fd fd;
    std::string name;  // in systemd's store
  };
  // By the number of the device file, since a port's name can change.
  using Descriptors = std::map<dev_t, Kept>;

  Guarded<Descriptors> descriptors_;
  ClaimStore claims_;
};

}  // namespace pmad
