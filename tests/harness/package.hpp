// The built package, and its unit, in a lab that was booted with systemd.
#pragma once

#include "harness/process.hpp"

namespace lab {

inline constexpr const char* kUnitSocket = "/run/pmad/control";
inline constexpr const char* kUnitConfig = "/etc/pmad/pmad.toml";

// `action` is --install or --unpack.
void run_dpkg(std::string_view action);
std::string unit_property(std::string_view name);

}  // namespace lab
