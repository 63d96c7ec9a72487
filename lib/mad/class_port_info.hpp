#pragma once

#include "mad/field.hpp"
#include "mad/ids.hpp"

namespace pmad {

struct Capabilities {
  static constexpr uint16_t kAllPortSelect = 0x0100;
  static constexpr uint16_t kExtendedWidth = 0x0200;
  static constexpr uint16_t kExtendedWidthNoCast = 0x0400;  // without the unicast and multicast counters
  static constexpr uint16_t kXmitWait = 0x1000;
  static constexpr uint16_t kQp1Dropped = 0x8000;
  static constexpr uint32_t kExtendedErrors = 0x2;  // in mask2

  uint16_t mask = 0;
  uint32_t mask2 = 0;

  bool has(uint16_t bits) const { return (mask & bits) != 0; }
  bool has_extended() const { return has(kExtendedWidth | kExtendedWidthNoCast); }
  bool has_extended_errors() const { return has_extended() && (mask2 & kExtendedErrors) != 0; }
  bool operator==(const Capabilities&) const = default;
};

struct Redirect {
  Gid gid;
  uint8_t traffic_class = 0;
  uint8_t sl = 0;
  uint32_t flow_label = 0;
  Lid lid{};
  PKey pkey{};
  Qpn qpn{};
  QKey qkey{};
};

struct ClassPortInfo {
  Capabilities capabilities;
  uint8_t resp_time_value = 0;
  Redirect redirect;
};

void encode(const ClassPortInfo& info, Mad& mad);
ClassPortInfo decode_class_port_info(const Mad& mad);

}  // namespace pmad
