#pragma once

#include "cli/flags.hpp"

namespace pmad {

// Adds explain, route and forget-cable, and the recorder's flags to the sweep, which must be there already.
void add_record_commands(CLI::App& app, Options& options, Run& chosen);

}  // namespace pmad
