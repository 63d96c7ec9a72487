// RoCE has no subnet to discover, so a file lists its hosts: on each line an address, a name or a CIDR range.
#pragma once

#include "topology/topology.hpp"

namespace pmad {

inline constexpr size_t kMaxHostFileSize = size_t{16} << 20;

// Each address or name once. Throws with file and line.
std::vector<std::string> parse_host_list(std::string_view text, const std::string& file_name);

// The one port that an entry of the list stands for. Its GUID only tells it from the others, and is never
// shown.
CableEnd listed_port(const std::string& entry, std::optional<Gid> address);

}  // namespace pmad
