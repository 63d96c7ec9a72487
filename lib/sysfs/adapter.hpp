// What sysfs says of the function behind an RDMA device. None of it asks the adapter's firmware.
#pragma once

#include <span>

#include "history/condition.hpp"
#include "history/port_label.hpp"
#include "rdma/inventory.hpp"

namespace pmad {

// A device that has just appeared gets its uverbs file within this time.
inline constexpr Duration kPatienceForVerbs = 10s;

// The links from a folder under /sys/devices up to its root port. A function may have none of its own.
std::vector<PcieHop> read_pcie(const fs::path& function);
// As lspci prints it.
std::string pci_address_of(const fs::path& function);
std::string read_firmware_version(const std::string& device);

// The SMI device of a multi-plane adapter shares its function with a device that has a uverbs file.
bool needs_verbs_file(const DeviceInfo& device, std::span<const DeviceInfo> devices);
// A lower bound on how long that file has been missing; empty if it is there.
std::optional<Duration> time_without(const fs::path& uverbs_file);

bool is_bond(const PortLabel& port);
// Whether the function is a part of one of these ports, and so needs no RDMA device of its own.
bool is_in_a_bond(const fs::path& function, std::span<const PortLabel> present);
// For a port that has left sysfs.
Excuse excuse_for(const PortLabel& gone, std::span<const PortLabel> present);

}  // namespace pmad
