// The subnet manager's file of VS keys, guid2vskey: on each line a port GUID and its key.
#pragma once

#include <map>
#include <string>

#include "mad/ids.hpp"

namespace pmad {

inline constexpr size_t kMaxVsKeyFileSize = size_t{16} << 20;

using VsKeys = std::map<Guid, uint64_t>;

// 0 for a port that has none.
inline uint64_t vs_key_of(const VsKeys& keys, Guid port) { return keys.contains(port) ? keys.at(port) : 0; }

// Throws with file and line, and never with a key.
VsKeys parse_vs_keys(std::string_view text, const std::string& file_name);

}  // namespace pmad
