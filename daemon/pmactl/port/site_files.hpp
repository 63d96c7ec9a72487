// The files of infiniband-diags that a site may already have. A fault in a file that the user named is an
// error. One in a default file is a warning, and the file is then not used.
#pragma once

#include "client/ibdiag_conf.hpp"
#include "commands.hpp"
#include "judge/thresholds.hpp"
#include "site/key_files.hpp"
#include "site/node_names.hpp"

namespace pmad {

NodeNames load_node_names(const std::string& named_file);
// The default is the subnet manager's file, if this user may read it.
VsKeys load_vs_keys(const std::string& named_file);
Thresholds load_error_thresholds(const std::string& named_file);
// Here a fault in the default file is an error too, because without its CA a reset could go to another
// fabric.
IbdiagConf load_ibdiag_conf(const std::string& named_file);
// Fills in the local port and the timeout, where no flag has given them.
TargetOptions with_defaults(TargetOptions options, const IbdiagConf& conf);

}  // namespace pmad
