// PmadPortStatus: what the counter attributes have no room to say. pmad-protocol(7) has the format.
#pragma once

#include <string>

#include "counters/attributes.hpp"

namespace pmad {

// Why a port gives no counters at all.
enum class NoCounters : uint8_t { has_some, no_source, unreadable, refused, state_unreadable, not_sampled };

std::string_view describe(NoCounters reason);

struct PortStatus {
  static constexpr Field kAgeMs = in_data(32, 32);

  uint8_t port = 0;  // its number, also where PortSelect was 0
  NoCounters no_counters = NoCounters::has_some;
  uint32_t age_ms = 0;     // of the sample; it saturates
  uint64_t totals_id = 0;  // changes when the totals start again
  CounterSet absent;       // the source has never given it
  CounterSet unreadable;   // at its last good value
  CounterSet saturated;    // stuck at its maximum in the source, whatever it reads since a reset
  std::string host;        // other people's text, once decoded
  std::string device;

  bool operator==(const PortStatus&) const = default;
};

// Only for an agent that is known to be pmad: mlx5's driver answers any attribute with PortCounters.
// A pmad of version 0.1 refuses it with Status::bad_attribute.
Mad port_status_request(uint8_t port_select);
void encode(const PortStatus& status, Mad& mad);
// Makes the encoded `sum` speak for another port of the switch, too.
void add_to_sum(const Mad& port_status, Mad& sum);
// Empty if the reply is no PmadPortStatus.
std::optional<PortStatus> decode_port_status(const Mad& reply);

}  // namespace pmad
