// Detail counters are optional. An agent that refuses, ignores or misreads the question gives none.
#pragma once

#include "client/remote_agent.hpp"
#include "client/smp_client.hpp"
#include "mad/details.hpp"

namespace pmad {

// In a PMA's CapabilityMask.
inline constexpr uint16_t kRsFecCounters = 0x4000;
inline bool announces_fec(Capabilities pma) { return pma.has(kRsFecCounters); }

// The layout of the port's PortExtendedSpeedsCounters, found as `perfquery -T` does. Empty if neither the
// port nor its PMA announces them, or if its SMA does not say.
Task<std::optional<DetailLayout>> find_fec_layout(SmpClient& smp, SmpRoute route, uint8_t port,
                                                  Capabilities pma);

Task<Details> read_details(RemoteAgent& agent, uint8_t port, std::vector<DetailLayout> layouts);
// Clears those attributes that have shown a count in `details`.
Task<> clear_details(RemoteAgent& agent, uint8_t port, const Details& details);

}  // namespace pmad
