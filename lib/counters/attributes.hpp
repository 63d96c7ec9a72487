// PortCounters and PortCountersExtended: bytes to values and back.
#pragma once

#include "counters/table.hpp"
#include "mad/class_port_info.hpp"
#include "mad/header.hpp"

namespace pmad {

inline constexpr uint8_t kAllPorts = 0xff;
inline constexpr Field kPortSelect = in_data(8, 8);
inline constexpr Field kCounterSelect = in_data(16, 16);
inline constexpr std::array<Field, 2> kCounterSelect2{in_data(144, 8),
                                                      in_data(32, 32)};  // by CounterAttribute

constexpr Attribute attribute_of(CounterAttribute attribute) {
  return attribute == kBasic ? Attribute::port_counters : Attribute::port_counters_extended;
}

// What an agent may announce when its source has these counters.
Capabilities capabilities_for(CounterSet available);
// The counters that an attribute really holds, by what its agent announces.
CounterSet announced_in(CounterAttribute attribute, Capabilities capabilities);

// Narrow fields saturate.
void encode_counters(CounterAttribute attribute, const Counts& counts, Mad& mad);

CounterSet decode_selection(CounterAttribute attribute, const Mad& mad);
Mad counters_request(Method method, CounterAttribute attribute, uint8_t port, CounterSet selection = {});

}  // namespace pmad
