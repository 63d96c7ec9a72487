// What a subnet manager has set on a port, and what it says of itself.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "mad/smp.hpp"

namespace pmad {

// From PortInfo.
struct PortSettings {
  uint16_t mtu = 0;  // NeighborMTU, in bytes
  uint8_t vls = 0;   // the data VLs that are operational
  bool enforces_pkeys = false;
};
PortSettings decode_port_settings(const SmpData& port_info);
// A switch says so in port 0.
bool runs_manager(const SmpData& port_info);

// From SMInfo.
struct ManagerInfo {
  // But for the last, these are SMInfo's numbers.
  enum class State : uint8_t { not_active, discovering, standby, master, silent };
  static constexpr auto kStateNames =
      std::to_array<std::string_view>({"not_active", "discovering", "standby", "master", "silent"});

  State state = State::silent;
  uint8_t priority = 0;
};
ManagerInfo decode_manager_info(const SmpData& sm_info);

inline constexpr uint16_t kFullMember = 0x8000;
inline constexpr uint16_t kDefaultPKey = 0x7fff;
inline constexpr size_t kPKeysPerBlock = 32;
// How many P_Keys each external port of a switch can enforce.
uint16_t decode_enforcement_cap(const SmpData& switch_info);
// `port` is 0 for an adapter, which answers for the port by which it was reached.
constexpr uint32_t pkey_modifier(uint8_t port, size_t block) {
  return (uint32_t{port} << 16) | static_cast<uint16_t>(block);
}
// Adds those among the block's first `slots` that are valid.
void add_pkeys(const SmpData& block, size_t slots, std::vector<uint16_t>& pkeys);

// A packet whose SL maps to this VL is dropped.
inline constexpr uint8_t kDroppingVl = 15;
inline constexpr uint8_t kServiceLevels = 16;
// An SLtoVLMappingTable, with SL 0 in the highest four bits.
using VlsBySl = uint64_t;
constexpr uint32_t sl_to_vl_modifier(uint8_t in_port, uint8_t out_port) {
  return (uint32_t{in_port} << 8) | out_port;
}
VlsBySl decode_sl_to_vl(const SmpData& table);
constexpr uint8_t vl_of(VlsBySl vls, uint8_t sl) { return (vls >> (60 - (4 * (sl % kServiceLevels)))) & 0xf; }

}  // namespace pmad
