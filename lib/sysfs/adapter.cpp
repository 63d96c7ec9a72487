#include "sysfs/adapter.hpp"

#include <algorithm>
#include <cstdlib>

#include "base/text.hpp"

namespace pmad {
namespace {

// The speed reads "16.0 GT/s PCIe", or "Unknown". A virtual function has a width of 0, or 255.
std::optional<PcieLink> read_link_files(const fs::path& function, const std::string& prefix) {
  constexpr uint64_t kWidest = 32;
  if (!function.is_absolute()) return std::nullopt;
  const uint64_t lanes = parse_number(read_attribute(function / (prefix + "_link_width"))).value_or(0);
  if (lanes == 0 || lanes > kWidest) return std::nullopt;
  const double speed = std::strtod(read_attribute(function / (prefix + "_link_speed")).c_str(), nullptr);
  return speed > 0 ? std::optional(PcieLink{static_cast<uint8_t>(lanes), speed}) : std::nullopt;
}

// A PCI address without its function.
std::string card_of(const std::string& function) { return function.substr(0, function.rfind('.')); }

bool is_bonding_slave(const fs::path& function) {
  return std::ranges::any_of(list_folder(function / "net"), [&](const std::string& interface) {
    return is_there(function / "net" / interface / "bonding_slave");
  });
}

}  // namespace

// A link joins a device to the port above it, and a switch's two kinds of port have no link between them.
std::vector<PcieHop> read_pcie(const fs::path& function) {
  std::vector<PcieHop> hops;
  for (fs::path lower = function;; lower = lower.parent_path().parent_path()) {
    const auto link = read_link_files(lower, "current");
    if (!link) return hops;
    PcieHop& hop = hops.emplace_back(PcieHop{*link});
    if (lower != function) hop.address = pci_address_of(lower);
    const auto own = read_link_files(lower, "max");
    const auto above = read_link_files(lower.parent_path(), "max");
    if (own && above)
      hop.allowed = {std::min(own->lanes, above->lanes), std::min(own->gigatransfers, above->gigatransfers)};
  }
}

std::string pci_address_of(const fs::path& function) {
  const std::string address = function.filename();
  return address.starts_with("0000:") ? address.substr(5) : address;
}

std::string read_firmware_version(const std::string& device) {
  return read_attribute(fs::path(kSysfsDevices) / device / "fw_ver");
}

bool needs_verbs_file(const DeviceInfo& device, std::span<const DeviceInfo> devices) {
  return !device.uverbs_file.empty() || std::ranges::none_of(devices, [&](const DeviceInfo& other) {
    return other.location == device.location && !other.uverbs_file.empty();
  });
}

// The file went, or its device came, no later than the last change of the folder.
std::optional<Duration> time_without(const fs::path& uverbs_file) {
  std::error_code no_folder;
  const auto changed = fs::last_write_time("/dev/infiniband", no_folder);
  // A container that has no such folder says nothing of the host's files.
  if (!uverbs_file.empty() && (no_folder || is_there(uverbs_file))) return std::nullopt;
  return no_folder ? Duration{} : std::max<Duration>(fs::file_time_type::clock::now() - changed, {});
}

// mlx5 and bnxt_re name a bond's device so.
bool is_bond(const PortLabel& port) { return port.device.find("_bond") != std::string::npos; }

bool is_in_a_bond(const fs::path& function, std::span<const PortLabel> present) {
  return std::ranges::any_of(present, [&](const PortLabel& port) {
    return card_of(port.location) == card_of(function) && (is_bond(port) || is_bonding_slave(function));
  });
}

Excuse excuse_for(const PortLabel& gone, std::span<const PortLabel> present) {
  const fs::path function = gone.location;
  if (!function.is_absolute()) return Excuse::none;
  // The kernel removes this folder with its last device, and hides the devices of other namespaces in it.
  if (is_there(function / "infiniband") && list_folder(function / "infiniband").empty()) return Excuse::lent;
  const auto is_on_the_card = [&](const PortLabel& port) {
    return card_of(port.location) == card_of(function);
  };
  const bool is_bonded =
      is_bond(gone) ? std::ranges::any_of(present, is_on_the_card) : is_in_a_bond(function, present);
  return is_bonded ? Excuse::bonded : Excuse::none;
}

}  // namespace pmad
