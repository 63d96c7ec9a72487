// RoCE has no subnet to discover, so a file lists its hosts: as addresses, names, CIDR ranges and host lists
// such as gpu[001-004], or in the form of /etc/hosts or of MPI's host files.
#pragma once

#include <map>

#include "mad/ids.hpp"

namespace pmad {

inline constexpr size_t kMaxHostFileSize = size_t{16} << 20;

// By name, or else by the address as text. A name without an address is to be looked up.
using HostEntries = std::map<std::string, std::optional<Gid>>;

// Throws with file and line.
HostEntries parse_host_list(std::string_view text, const std::string& file_name);

}  // namespace pmad
