// The counts of a RoCE port's network interface, which move where those under the RDMA device may not.
#pragma once

#include "history/history.hpp"
#include "rdma/inventory.hpp"

namespace pmad {

class RoceInterface {
 public:
  explicit RoceInterface(const PortId& port, fs::path interfaces = "/sys/class/net",
                         const fs::path& devices = kSysfsDevices);

  // Adds the link-downs. On mlx4 and mlx5, frames with a bad checksum become PortRcvErrors.
  void add_counts(Observation& seen);

 private:
  fs::path name_file_;
  fs::path interfaces_;
  bool counts_bad_frames_ = false;
  std::optional<uint64_t> carrier_losses_;
  std::optional<uint64_t> physical_link_downs_;
};

}  // namespace pmad
