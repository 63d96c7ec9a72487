#pragma once

#include "config/settings.hpp"

namespace pmad {

inline constexpr std::string_view kDefaultConfigFile = "/etc/pmad/pmad.toml";
// In the state folder: the settings that the daemon last ran with, flags included.
inline constexpr std::string_view kLastGoodFile = "last-good.toml";
inline constexpr size_t kMaxConfigSize = size_t{64} * 1024;

// Where the configuration comes from: a file, and the flags that override it.
struct ConfigSource {
  fs::path file;  // empty: the default file, if there is one
  std::vector<PortPattern> ports;
  std::string log_level;

  Config load() const;
};

// Throws with file, line, key and what is allowed, one line for each mistake.
Config parse_config(std::string text, const std::string& file_name);
// The effective settings, as a file that reads back the same.
std::string format_config(const Config& config);

}  // namespace pmad
