// QP1, through the kernel's MAD layer.
#pragma once

#include <optional>

#include "base/time.hpp"
#include "mad/address.hpp"
#include "mad/header.hpp"
#include "os/fd.hpp"
#include "rdma/inventory.hpp"

namespace pmad {

struct UmadMessage {
  Mad mad{};
  Address peer;            // in a received message, path.grh.local is not filled in
  bool timed_out = false;  // our own request, handed back
};

class UmadPort {
 public:
  // With an agent that takes no requests, and so conflicts with nobody. It can send any class that goes
  // through the same QP as `sender`.
  explicit UmadPort(const PortId& port, MadClass sender = MadClass::perf_mgt);

  // Takes Get and Set of PerfMgt, and Get of the discovery class, until the last copy of the
  // descriptor is closed.
  void register_as_pma();
  // Carries on with the agents of a descriptor that register_as_pma() was once called on.
  void resume(Fd registered) { fd_ = std::move(registered); }

  // Never waits. Throws if the device is gone.
  std::optional<UmadMessage> receive();
  // A request needs a timeout, or the kernel discards its reply. Returns 0 or an errno.
  // On RoCE it can block for seconds, and so does every other call on this descriptor meanwhile.
  int send(const Mad& mad, const Address& to, std::chrono::milliseconds timeout = {});
  // True once there is something to receive.
  bool wait_until(Time deadline) const;

  int fd() const { return fd_.get(); }

 private:
  Fd fd_;
  int sender_ = 0;
};

}  // namespace pmad
