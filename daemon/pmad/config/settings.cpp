#include "config/settings.hpp"

#include <algorithm>

#include "config/keys.hpp"

namespace pmad {

Settings Config::for_port(const PortInfo& port) const {
  Settings settings = top;
  for (const PortSection& section : sections) {
    if (!section.pattern.matches(port)) continue;
    for (const std::string_view name : section.keys) find_key(name)->copy(section.values, settings);
  }
  return settings;
}

bool Config::may_serve(const std::string& device) const {
  if (std::ranges::any_of(top.exclude, [&](auto& pattern) { return pattern.matches_all_of(device); }))
    return false;
  return top.ports.empty() ||
         std::ranges::any_of(top.ports, [&](auto& pattern) { return pattern.may_match_on(device); });
}

bool Config::serves(const DeviceInfo& device, const PortInfo& port) const {
  const auto matches = [&](const PortPattern& pattern) { return pattern.matches(port); };
  if (!device.has_qp1 || std::ranges::any_of(top.exclude, matches)) return false;
  // PerfMgt has no authentication and RoCE is routable; reading a restricted function floods the kernel log.
  if (top.ports.empty()) return !port.is_roce && !device.is_virtual_function;
  return std::ranges::any_of(top.ports, matches);
}

}  // namespace pmad
