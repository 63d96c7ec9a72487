#include "supervisor/config_fallback.hpp"

namespace pmad {

void keep_last_good_config(const fs::path& state_dir, const Config& config) {
  fs::create_directories(state_dir);
  replace_file(state_dir / kLastGoodFile, format_config(config));
}

Config last_good_config(const fs::path& state_dir, const std::vector<PortId>& registered) {
  try {
    return ConfigSource{.file = state_dir / kLastGoodFile}.load();
  } catch (const std::runtime_error&) {
    Config config;
    for (const PortId& port : registered) {
      if (const auto pattern = PortPattern::parse(port.name())) config.top.ports.push_back(*pattern);
    }
    return config;
  }
}

}  // namespace pmad
