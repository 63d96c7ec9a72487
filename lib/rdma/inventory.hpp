// What sysfs says about the host's RDMA devices. Nothing here opens a device. It throws rather than take
// what it cannot read for absent.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "mad/ids.hpp"
#include "mad/link.hpp"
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

// Why a port can never have an agent. A device that is being added or removed can briefly look like this.
enum class Unservable : uint8_t { no_qp1, smi_only, omni_path, restricted };

std::string_view describe(Unservable reason);

struct PortInfo {
  PortId id;
  Guid guid{};  // not unique, and 0 on many virtual functions
  bool is_roce = false;
  std::optional<Unservable> unservable;
  fs::path umad_file;  // empty if the kernel has none for it

  bool operator==(const PortInfo&) const = default;
};

struct DeviceInfo {
  std::string name;
  uint64_t instance = 0;  // differs once the device was removed and added again
  std::string location;   // on its bus; it outlasts that, and a new name too
  std::string driver;
  bool is_switch = false;
  bool is_virtual_function = false;  // or a subfunction
  bool has_qp1 = true;               // iWARP, EFA and usNIC have none
  std::vector<PortInfo> ports;
  std::string model;
  fs::path uverbs_file;  // empty if the kernel has none for it
};

std::vector<std::string> list_devices();
// The driver that is bound to a function's folder in sysfs. Empty if there is none.
std::string driver_of(const fs::path& function);
DeviceInfo describe_device(const std::string& name);
std::vector<DeviceInfo> describe_devices();

// The device file, such as /dev/infiniband/umad3; empty if the kernel has none for it.
fs::path umad_node(const PortId& port);
fs::path uverbs_node(const std::string& device);

struct LinkStatus {
  std::string state;  // "down", "init", "armed" or "active"; "unknown" if it cannot be read
  std::optional<LinkRate> rate;
  Lid lid{};

  bool operator==(const LinkStatus&) const = default;
};

// Unlike the calls above, this asks the driver, and so perhaps its firmware.
class LinkReader {
 public:
  static constexpr size_t kFiles = 3;

  explicit LinkReader(const PortId& port)
      : state_(port.folder() / "state"), rate_(port.folder() / "rate"), lid_(port.folder() / "lid") {}

  LinkStatus read(bool keep_files_open);

 private:
  AttributeFile state_;
  AttributeFile rate_;
  AttributeFile lid_;
};

inline LinkStatus read_link(const PortId& port) { return LinkReader(port).read(false); }

}  // namespace pmad
