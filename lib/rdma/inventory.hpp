// What sysfs says about the host's RDMA devices. Nothing here opens a device or asks its firmware.
#pragma once

#include <string>
#include <vector>

#include "mad/ids.hpp"
#include "os/files.hpp"

namespace pmad {

inline constexpr std::string_view kSysfsDevices = "/sys/class/infiniband";

struct PortId {
  std::string device;
  uint8_t number = 0;

  std::string name() const { return fmt::format("{}/{}", device, number); }
  fs::path folder(const fs::path& root = kSysfsDevices) const {
    return root / device / "ports" / std::to_string(number);
  }
  auto operator<=>(const PortId&) const = default;
};

struct PortInfo {
  PortId id;
  Guid guid{};
  bool is_roce = false;

  bool operator==(const PortInfo&) const = default;
};

struct DeviceInfo {
  std::string name;
  uint64_t instance = 0;  // differs once the device was removed and added again
  bool is_switch = false;
  bool is_virtual_function = false;
  bool has_qp1 = true;  // iWARP, EFA and usNIC have none
  std::vector<PortInfo> ports;
};

std::vector<std::string> list_devices();
DeviceInfo describe_device(const std::string& name);

// The device file, such as /dev/infiniband/umad3; empty if the kernel has none for it.
fs::path umad_node(const PortId& port);
fs::path uverbs_node(const std::string& device);

}  // namespace pmad
