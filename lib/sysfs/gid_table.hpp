// The addresses of a RoCE port's own interface and its VLANs, by their index in the port's GID table.
#pragma once

#include "history/ethernet_reading.hpp"
#include "os/files.hpp"

namespace pmad {

// Adds the indexes, and the items of the set-up that tell of them. `interface` is its folder in sysfs.
void add_gid_table(const fs::path& port_folder, const fs::path& interface, EthernetReading& reading);

}  // namespace pmad
