// The node name map of infiniband-diags: on each line a node GUID and a name, which may be in quotes.
#pragma once

#include <map>
#include <string>

#include "model/port.hpp"

namespace pmad {

// A GUID without a name is passed over. Throws with file and line.
NodeNames parse_node_names(std::string_view text, const std::string& file_name);

}  // namespace pmad
