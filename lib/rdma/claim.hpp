// A claim on a port's PerfMgt, through the kernel module pmad_take_over. It ends with its last descriptor.
#pragma once

#include <optional>
#include <span>

#include "mad/field.hpp"
#include "os/fd.hpp"

namespace pmad {

class Claim {
 public:
  // Throws, naming the remedy.
  Claim(uint32_t device_index, uint8_t port);
  // One that an earlier process made.
  explicit Claim(Fd inherited) : fd_(std::move(inherited)) {}

  // The driver's own answer to a PerfMgt request, if it gives one. It can wait for firmware. The drivers for
  // RoCE leave the header zero, and fill in port counters whatever was asked.
  std::optional<Mad> ask_driver(const Mad& request) const;
  // Has the module give the driver these Sets, two at most, when the claim ends. They replace any earlier
  // ones.
  void send_at_release(std::span<const Mad> sets) const;
  bool device_was_removed() const;
  int fd() const { return fd_.get(); }

 private:
  Fd fd_;
};

// Whether the RDMA modules that are installed for this kernel are NVIDIA's, beside which ours cannot load.
bool has_nvidia_ofed();
// Why the module is not there, with the remedy; empty if it is loaded.
std::string why_no_take_over_module();

}  // namespace pmad
