// Reads the `.history` files of pmad 0.1, so that they can be imported.
#pragma once

#include "store/memory_database.hpp"

namespace pmad {

// Far above the longest that was written.
inline constexpr size_t kMaxHistoryFileSize = size_t{8} << 20;

// The port has no id yet. Throws if the file is damaged.
StoredPort parse_history(std::string_view text);

}  // namespace pmad
