// A restart must not fail over a typo: systemd would close the stored QP1 registrations, and the kernel would
// answer with zeros. So the configuration in use is kept in the state folder.
#pragma once

#include "config/config_file.hpp"

namespace pmad {

// Throws if it cannot be written.
void keep_last_good_config(const fs::path& state_dir, const Config& config);
// If none was kept, the defaults, for the ports that are registered.
Config last_good_config(const fs::path& state_dir, const std::vector<PortId>& registered);

}  // namespace pmad
