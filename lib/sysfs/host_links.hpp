// What the host's clocks and sysfs say, in the terms that histories and verdicts use.
#pragma once

#include "history/link.hpp"
#include "history/port_label.hpp"
#include "history/wall_clock.hpp"
#include "rdma/inventory.hpp"

namespace pmad {

Instant read_clocks();
// The host's time zone, as a Zone.
std::chrono::seconds local_zone(WallTime time);

PortLabel label_of(const DeviceInfo& device, const PortInfo& port);
// A physical function's port, which has a cable of its own to judge.
bool is_watched_by_default(const DeviceInfo& device);

// Empty if it could not be read.
std::optional<Link> link_of(const LinkStatus& link);

}  // namespace pmad
