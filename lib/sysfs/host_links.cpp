#include "sysfs/host_links.hpp"

#include <algorithm>
#include <ctime>

namespace pmad {

Instant read_clocks() { return {Clock::now(), std::chrono::floor<Millis>(std::chrono::system_clock::now())}; }

std::chrono::seconds local_zone(WallTime time) {
  const std::time_t seconds = time.time_since_epoch() / 1s;
  std::tm local{};
  localtime_r(&seconds, &local);
  return std::chrono::seconds(local.tm_gmtoff);
}

PortLabel label_of(const DeviceInfo& device, const PortInfo& port) {
  return {device.name, port.id.number, port.guid, device.location, port.is_roce, device.is_virtual_function,
          device.model};
}

bool is_watched_by_default(const DeviceInfo& device) {
  return !device.is_virtual_function && !device.is_switch;
}

std::optional<Link> link_of(const LinkStatus& link) {
  const auto* name = std::ranges::find(kLinkStateNames, link.state);
  if (name == kLinkStateNames.end()) return std::nullopt;
  const auto state = static_cast<LinkState>(name - kLinkStateNames.begin());
  // sysfs shows a default rate for a port that is down, so that rate is ignored.
  return state == LinkState::down ? Link{state}
                                  : Link{state, link.rate, is_unicast(link.lid) ? link.lid : Lid{}};
}

}  // namespace pmad
