#include "rdma/inventory.hpp"

#include <sys/stat.h>

#include <algorithm>

#include "base/text.hpp"

namespace pmad {
namespace {

constexpr std::string_view kUmadClass = "/sys/class/infiniband_mad";
constexpr std::string_view kUverbsClass = "/sys/class/infiniband_verbs";
// The udev rule links the umad files of restricted functions here: their mark is in VPD, which only root can
// read.
constexpr std::string_view kRestrictedLinks = "/dev/infiniband/restricted";

// The device files of one class. It reads no more of them than it must, since a host can have hundreds.
class DeviceFiles {
 public:
  DeviceFiles(std::string_view class_folder, std::string_view prefix)
      : folder_(class_folder), nodes_(list_folder(folder_)) {
    std::erase_if(nodes_, [&](const std::string& node) { return !node.starts_with(prefix); });
  }

  // Empty if there is none. A uverbs file is for a whole device, and stands under port 0.
  fs::path of(const PortId& port) {
    while (!found_.contains(port) && read_ < nodes_.size()) {
      const std::string& node = nodes_[read_++];
      const auto number = parse_number(read_attribute(folder_ / node / "port")).value_or(0);
      found_[{read_attribute(folder_ / node / "ibdev"), static_cast<uint8_t>(number)}] = node;
    }
    return found_.contains(port) ? fs::path("/dev/infiniband") / found_[port] : fs::path();
  }

 private:
  fs::path folder_;
  std::vector<std::string> nodes_;
  size_t read_ = 0;
  std::map<PortId, std::string> found_;
};

// A RoCE port has no GUID of its own, and its GIDs come and go with its addresses.
Guid port_guid(const fs::path& device_folder, const PortInfo& port) {
  const std::string text = port.is_roce ? "::" + read_attribute(device_folder / "node_guid")
                                        : read_attribute(port.id.folder() / "gids/0");
  return Gid::parse(text).value_or(Gid{}).guid();
}

// An rxe device is on no bus, but names its network interface, whose index outlasts a new name.
std::string location_of(const fs::path& device_folder) {
  std::error_code on_no_bus;
  const std::string on_bus = fs::canonical(device_folder / "device", on_no_bus);
  const std::string interface = read_attribute(device_folder / "parent");
  return interface.empty()
             ? on_bus
             : on_bus + "#" + read_attribute(fs::path("/sys/class/net") / interface / "ifindex");
}

class Inventory {
 public:
  DeviceInfo describe(const std::string& name) {
    const fs::path folder = fs::path(kSysfsDevices) / name;
    struct stat status{};
    stat(folder.c_str(), &status);
    const std::string node_type = read_attribute(folder / "node_type");
    DeviceInfo device{
        .name = name,
        .instance = status.st_ino,
        .location = location_of(folder),
        .driver = driver_of(folder / "device"),
        .is_switch = node_type.starts_with("2:"),
        .is_virtual_function = is_there(folder / "device/physfn") || is_there(folder / "device/sfnum"),
        .has_qp1 = node_type.starts_with("1:") || node_type.starts_with("2:"),
        .uverbs_file = uverbs_files_.of({name, 0})};
    // The board's id tells a card with a slower port from another with the same chip.
    device.model = fmt::format("{} {} {}", device.driver, read_attribute(folder / "device/device"),
                               read_attribute(folder / "board_id"));
    for (const std::string& number : list_folder(folder / "ports")) {
      PortInfo port{.id = {name, static_cast<uint8_t>(parse_number(number).value_or(0))}};
      port.is_roce = read_attribute(port.id.folder() / "link_layer") == "Ethernet";
      port.guid = port_guid(folder, port);
      port.umad_file = umad_files_.of(port.id);
      port.unservable = why_unservable(device, port);
      device.ports.push_back(port);
    }
    std::ranges::sort(device.ports, {}, &PortInfo::id);
    return device;
  }

 private:
  // A missing file means something only once its module is loaded.
  static std::optional<Unservable> why_unservable(const DeviceInfo& device, const PortInfo& port) {
    if (device.driver == "hfi1") return Unservable::omni_path;
    if (!device.has_qp1 || (port.umad_file.empty() && is_there(kUmadClass))) return Unservable::no_qp1;
    if (device.uverbs_file.empty() && is_there(kUverbsClass)) return Unservable::smi_only;
    if (!port.umad_file.empty() && is_there(kRestrictedLinks / port.umad_file.filename()))
      return Unservable::restricted;
    return std::nullopt;
  }

  DeviceFiles umad_files_{kUmadClass, "umad"};
  DeviceFiles uverbs_files_{kUverbsClass, "uverbs"};
};

}  // namespace

std::string_view describe(Unservable reason) {
  switch (reason) {
    case Unservable::no_qp1: return "it has no QP1, as representors and iWARP ports have none";
    case Unservable::smi_only:
      return "it has no verbs device file, as the SMI device of a multi-plane adapter has none";
    case Unservable::omni_path:
      return "it is an Omni-Path port, whose counters and agent are not InfiniBand's";
    case Unservable::restricted:
      return "udev has marked it as a restricted function, which refuses counter reads";
  }
  return {};
}

std::vector<std::string> list_devices() { return list_folder(kSysfsDevices); }

std::string driver_of(const fs::path& function) {
  std::error_code no_driver;
  return fs::read_symlink(function / "driver", no_driver).filename();
}

DeviceInfo describe_device(const std::string& name) { return Inventory().describe(name); }

std::vector<DeviceInfo> describe_devices() {
  Inventory inventory;
  std::vector<DeviceInfo> devices;
  for (const std::string& name : list_devices()) devices.push_back(inventory.describe(name));
  return devices;
}

fs::path umad_node(const PortId& port) { return DeviceFiles(kUmadClass, "umad").of(port); }

fs::path uverbs_node(const std::string& device) {
  return DeviceFiles(kUverbsClass, "uverbs").of({device, 0});
}

LinkStatus LinkReader::read(bool keep_files_open) {
  constexpr std::array kStates{"unknown", "down",   "init",
                               "armed",   "active", "active"};  // the last is ACTIVE_DEFER
  const std::string state = state_.read(keep_files_open);
  const uint64_t number = parse_number(state.substr(0, state.find(':'))).value_or(0);
  return {.state = kStates[number < kStates.size() ? number : 0],
          .rate = LinkRate::parse(rate_.read(keep_files_open)),
          .lid = static_cast<Lid>(parse_number(lid_.read(keep_files_open)).value_or(0))};
}

}  // namespace pmad
