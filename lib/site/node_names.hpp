// The node name map of infiniband-diags: on each line a node GUID and a name, which may be in quotes.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/port.hpp"

namespace pmad {

struct NodeNameFile {
  NodeNames names;
  std::vector<std::string> warnings;  // about lines that were probably meant differently
};

// As in infiniband-diags, a GUID without a name is passed over, one without 0x is not hexadecimal, and its
// first name counts. Throws with file and line.
NodeNameFile parse_node_names(std::string_view text, const std::string& file_name);

}  // namespace pmad
