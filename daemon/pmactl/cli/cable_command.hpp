#pragma once

#include "cli/flags.hpp"

namespace pmad {

// Also gives `sweep` and `doctor`, which must have been added, their flags for the physical layer.
void add_cable_command(CLI::App& app, Options& options, Run& chosen);

}  // namespace pmad
