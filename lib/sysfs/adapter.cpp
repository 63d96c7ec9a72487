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
std::string card_of(const PortLabel& port) { return port.location.substr(0, port.location.rfind('.')); }

bool is_bonding_slave(const fs::path& function) {
  return std::ranges::any_of(list_folder(function / "net"), [&](const std::string& interface) {
    return is_there(function / "net" / interface / "bonding_slave");
  });
}

}  // namespace

std::optional<PcieLink> read_pcie(const fs::path& function) { return read_link_files(function, "current"); }

std::optional<PcieLink> read_pcie_allowed(const fs::path& function) {
  const auto own = read_link_files(function, "max");
  const auto slot = read_link_files(function.parent_path(), "max");
  if (!own || !slot) return std::nullopt;
  return PcieLink{std::min(own->lanes, slot->lanes), std::min(own->gigatransfers, slot->gigatransfers)};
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

Excuse excuse_for(const PortLabel& gone, std::span<const PortLabel> present) {
  const fs::path function = gone.location;
  if (!function.is_absolute()) return Excuse::none;
  // The kernel removes this folder with its last device, and hides the devices of other namespaces in it.
  if (is_there(function / "infiniband") && list_folder(function / "infiniband").empty()) return Excuse::lent;
  const bool is_bonded = std::ranges::any_of(present, [&](const PortLabel& port) {
    return card_of(port) == card_of(gone) && (is_bond(port) || is_bond(gone) || is_bonding_slave(function));
  });
  return is_bonded ? Excuse::bonded : Excuse::none;
}

}  // namespace pmad
