#pragma once

#include <string>
#include <string_view>

#include "model/snapshot.hpp"

namespace pmad {

// The last round in the output of `sweep --json`, of any version. Throws, naming the file.
FabricSnapshot parse_json_baseline(std::string_view json, const std::string& file_name, Instant now);

}  // namespace pmad
