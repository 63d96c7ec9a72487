// The files of infiniband-diags that a site may already have. A fault in a file that the user named is an
// error. One in a default file is a warning, and the file is then not used.
#pragma once

#include "health/thresholds.hpp"
#include "topology/node_names.hpp"
#include "topology/vs_keys.hpp"

namespace pmad {

NodeNames load_node_names(const std::string& named_file);
// The default is the subnet manager's file.
VsKeys load_vs_keys(const std::string& named_file);
Thresholds load_error_thresholds(const std::string& named_file);
// From ibdiag.conf; 0 if it has none.
uint64_t default_m_key();

}  // namespace pmad
