// What the device ID in NodeInfo says of one of NVIDIA's chips.
#pragma once

#include <cstdint>

namespace pmad {

// Adapters before Connect-IB, and switches before Switch-IB.
constexpr bool predates_phy_registers(uint16_t device_id, bool is_switch) {
  if (is_switch) return device_id < 0xcb20;
  return device_id < 0x1011 || (device_id >= 0x5000 && device_id < 0x7000);
}

// SwitchX and later switches.
constexpr bool has_adaptive_routing(uint16_t device_id) { return device_id >= 0xc738; }

// ConnectX-7, BlueField-3 and Quantum-2.
constexpr bool is_7nm(uint16_t device_id) {
  return device_id == 0x1021 || device_id == 0xa2dc || device_id == 0xd2f2;
}

// From ConnectX-4 on, each port of an adapter is a device of its own, whose registers call it port 1. Any
// other number in its NodeInfo is that of a plane.
constexpr uint8_t local_port_of_adapter(uint16_t device_id, uint8_t port) {
  return device_id < 0x1013 ? port : 1;
}

// The highest of a switch's own numbers for its ports.
constexpr uint8_t last_local_port(uint16_t device_id) {
  switch (device_id) {
    case 0xcb20:              // Switch-IB
    case 0xcf08: return 36;   // Switch-IB 2
    case 0xd2f0: return 82;   // Quantum
    case 0xd2f2: return 130;  // Quantum-2
    default: return 148;      // Quantum-3
  }
}

}  // namespace pmad
