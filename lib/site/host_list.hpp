// RoCE has no subnet to discover, so a file lists its hosts: on each line an address, a name or a CIDR range.
#pragma once

#include "mad/ids.hpp"

namespace pmad {

inline constexpr size_t kMaxHostFileSize = size_t{16} << 20;

// Each address or name once. Throws with file and line.
std::vector<std::string> parse_host_list(std::string_view text, const std::string& file_name);

}  // namespace pmad
