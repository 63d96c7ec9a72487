// pmad's vendor class. Drivers that answer PerfMgt themselves pass it on, so a client can ask there for
// the redirect that QP1 cannot give. pmad-protocol(7) has the format.
#pragma once

#include "mad/header.hpp"

namespace pmad::discovery {

inline constexpr uint32_t kOui = 0x02504d;  // locally administered: 0x02, then "PM"
inline constexpr Field kOuiField{37 * 8, 24};
// Set in a reply when a PerfMgt request has just reached pmad on QP1, so no driver is in the way.
inline constexpr Field kHearsPerfMgt{(40 * 8) + 7, 1};

inline Mad request() {
  Mad mad = make_request(Method::get, Attribute::class_port_info, MadClass::discovery);
  put(mad, kOuiField, kOui);
  return mad;
}

// With no agent the kernel sends the request back with an error, and firmware may do anything.
inline bool is_from_pmad(const Mad& reply) {
  return get(reply, kOuiField) == kOui && attribute_of(reply) == Attribute::class_port_info &&
         (status_of(reply) == Status::ok || status_of(reply) == Status::redirect) &&
         get(reply, in_data(0, 8)) == kMadVersion;
}

}  // namespace pmad::discovery
