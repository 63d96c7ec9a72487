#include "sysfs/pci_functions.hpp"

#include <algorithm>
#include <array>

#include "rdma/inventory.hpp"
#include "sysfs/adapter.hpp"

namespace pmad {
namespace {

constexpr auto kInfinibandDrivers =
    std::to_array<std::string_view>({"mlx5_core", "mlx4_core", "ib_mthca", "ib_qib"});

}  // namespace

std::optional<PciFunctions::Function> PciFunctions::describe(const std::string& address) const {
  const fs::path link = bus_ / address;
  const std::string pci_class = read_attribute(link / "class").substr(0, 6);
  const bool is_infiniband = pci_class == "0x0207" || pci_class == "0x0c06";
  if ((!is_infiniband && pci_class != "0x0200") || is_there(link / "physfn")) return std::nullopt;
  std::error_code gone;
  const std::string vendor = read_attribute(link / "vendor");
  return Function{fs::canonical(link, gone), is_infiniband, vendor == "0x15b3",
                  fmt::format("{} {} {}", vendor, read_attribute(link / "device"),
                              read_attribute(link / "subsystem_device"))};
}

// Many Ethernet adapters have no RDMA, or have it switched off, so one with a driver must be like another
// that has it. A function that is given to vfio or to any other driver is in use.
bool PciFunctions::has_failed(const Function& function, const std::string& driver,
                              std::span<const PortLabel> present) const {
  const bool is_like_a_rail = std::ranges::any_of(functions_, [&](const auto& entry) {
    const std::optional<Function>& other = entry.second;
    return other && other->model == function.model && is_there(other->folder / "infiniband") &&
           (driver.empty() || driver == driver_of(other->folder));
  });
  if (!driver.empty()) {
    const bool has_rdma =
        is_like_a_rail || (function.is_infiniband && std::ranges::count(kInfinibandDrivers, driver) > 0);
    return has_rdma && !is_in_a_bond(function.folder, present);
  }
  const std::string reserved_for = read_attribute(function.folder / "driver_override");
  return (is_like_a_rail || function.is_infiniband || function.is_nvidia) &&
         (reserved_for.empty() || reserved_for == "(null)");
}

std::vector<FailedAdapter> PciFunctions::failed_adapters(std::span<const PortLabel> present, Time now) {
  const std::vector<std::string> addresses = list_folder(bus_);
  std::erase_if(functions_,
                [&](const auto& entry) { return !std::ranges::binary_search(addresses, entry.first); });
  for (const std::string& address : addresses) {
    if (!functions_.contains(address)) functions_[address] = describe(address);
  }
  std::vector<FailedAdapter> failed;
  std::map<std::string, Time> earlier = std::exchange(failed_since_, {});
  for (const auto& [address, function] : functions_) {
    // The folder is also there while its device is lent to another network namespace.
    if (!function || is_there(function->folder / "infiniband")) continue;
    const std::string driver = driver_of(function->folder);
    if (!has_failed(*function, driver, present)) continue;
    const Time since = failed_since_[address] = earlier.try_emplace(address, now).first->second;
    failed.push_back({function->folder, pci_address_of(address), !driver.empty(), since});
  }
  return failed;
}

}  // namespace pmad
