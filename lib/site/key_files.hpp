// The subnet manager's files of keys, such as guid2mkey, and its file of cables, neighbors.
#pragma once

#include <string>
#include <string_view>

#include "mad/port_keys.hpp"

namespace pmad {

inline constexpr size_t kMaxKeyFileSize = size_t{64} << 20;

using VsKeys = PortKeys;

// 0 for a port that has none.
inline uint64_t vs_key_of(const VsKeys& keys, Guid port) { return key_of(keys, port); }

// Both throw with file and line, and never with the line's text, which may hold a key.

// Each line has a port GUID and its key.
PortKeys parse_keys(std::string_view text, const std::string& file_name);
// Each line has GUID:PORT for both ends of a cable.
Neighbors parse_neighbors(std::string_view text, const std::string& file_name);

}  // namespace pmad
