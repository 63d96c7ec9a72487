#include "config/settings.hpp"

#include <algorithm>

#include "config/keys.hpp"
#include "sysfs/host_links.hpp"

namespace pmad {

Settings Config::for_port(const PortInfo& port) const {
  Settings settings = top;
  for (const PortSection& section : sections) {
    if (!section.pattern.matches(port)) continue;
    for (const std::string_view name : section.keys) find_key(name)->copy(section.values, settings);
  }
  return settings;
}

bool Config::serves(const DeviceInfo& device, const PortInfo& port) const {
  const auto matches = [&](const PortPattern& pattern) { return pattern.matches(port); };
  if (std::ranges::any_of(top.exclude, matches)) return false;
  // PerfMgt has no authentication and RoCE is routable; reading a restricted function floods the kernel log.
  if (top.ports.empty()) return !port.is_roce && !device.is_virtual_function;
  return std::ranges::any_of(top.ports, matches);
}

bool Config::watches(const DeviceInfo& device, const PortInfo& port) const {
  const bool is_excluded =
      std::ranges::any_of(top.exclude, [&](auto& pattern) { return pattern.matches(port); });
  return serves(device, port) || (!is_excluded && is_watched_by_default(device));
}

bool Config::names(const PortInfo& port) const {
  const auto matches = [&](const PortPattern& pattern) { return pattern.matches(port); };
  return std::ranges::any_of(top.ports, matches) ||
         std::ranges::any_of(sections, matches, &PortSection::pattern);
}

}  // namespace pmad
