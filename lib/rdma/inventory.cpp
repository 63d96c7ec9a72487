#include "rdma/inventory.hpp"

#include <sys/stat.h>

#include <algorithm>

#include "base/text.hpp"

namespace pmad {
namespace {

template <typename Matches>
fs::path find_node(const fs::path& class_folder, std::string_view prefix, Matches matches) {
  for (const std::string& node : list_folder(class_folder)) {
    if (node.starts_with(prefix) && matches(class_folder / node)) return fs::path("/dev/infiniband") / node;
  }
  return {};
}

// A RoCE port has no GUID of its own, and its GIDs come and go with its addresses.
Guid port_guid(const fs::path& device_folder, const PortInfo& port) {
  const std::string text = port.is_roce ? "::" + read_attribute(device_folder / "node_guid")
                                        : read_attribute(port.id.folder() / "gids/0");
  return Gid::parse(text).value_or(Gid{}).guid();
}

}  // namespace

std::vector<std::string> list_devices() { return list_folder(kSysfsDevices); }

DeviceInfo describe_device(const std::string& name) {
  const fs::path folder = fs::path(kSysfsDevices) / name;
  struct stat status{};
  stat(folder.c_str(), &status);
  const std::string node_type = read_attribute(folder / "node_type");
  std::error_code ignored;
  DeviceInfo device{.name = name,
                    .instance = status.st_ino,
                    .is_switch = node_type.starts_with("2:"),
                    .is_virtual_function = fs::exists(folder / "device/physfn", ignored),
                    .has_qp1 = node_type.starts_with("1:") || node_type.starts_with("2:")};
  for (const std::string& number : list_folder(folder / "ports")) {
    PortInfo port{.id = {name, static_cast<uint8_t>(parse_number(number).value_or(0))}};
    port.is_roce = read_attribute(port.id.folder() / "link_layer") == "Ethernet";
    port.guid = port_guid(folder, port);
    device.ports.push_back(port);
  }
  std::ranges::sort(device.ports, {}, &PortInfo::id);
  return device;
}

fs::path umad_node(const PortId& port) {
  return find_node("/sys/class/infiniband_mad", "umad", [&](const fs::path& node) {
    return read_attribute(node / "ibdev") == port.device &&
           parse_number(read_attribute(node / "port")) == port.number;
  });
}

fs::path uverbs_node(const std::string& device) {
  return find_node("/sys/class/infiniband_verbs", "uverbs",
                   [&](const fs::path& node) { return read_attribute(node / "ibdev") == device; });
}

}  // namespace pmad
