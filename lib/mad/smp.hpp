// The subnet management attributes that show a fabric's nodes and links. They are only ever read.
#pragma once

#include <variant>
#include <vector>

#include "mad/address.hpp"
#include "mad/header.hpp"
#include "mad/link.hpp"

namespace pmad {

inline constexpr MadClass kLidRoutedSmp{0x01};
inline constexpr MadClass kDirectedSmp{0x81};
inline constexpr uint32_t kMellanox = 0x0002c9;

enum class SmpAttribute : uint16_t {
  node_description = 0x10,
  node_info = 0x11,
  switch_info = 0x12,
  port_info = 0x15,
  pkey_table = 0x16,
  sl_to_vl_table = 0x17,
  linear_forwarding_table = 0x19,
  sm_info = 0x20,
  port_info_extended = 0x33,
  mellanox_port_info = 0xff90,
};

// The port by which each hop leaves its node. Empty for the local node.
using DirectedRoute = std::vector<uint8_t>;
inline constexpr size_t kMaxDirectedHops = 63;
using SmpRoute = std::variant<DirectedRoute, Lid>;
using SmpData = std::array<uint8_t, 64>;

Mad smp_request(const SmpRoute& route, SmpAttribute attribute, uint32_t modifier, uint64_t m_key);
Address smp_address(const SmpRoute& route);
// Empty if the request was refused.
std::optional<SmpData> data_of_smp(const Mad& reply);

struct NodeInfo {
  bool is_switch = false;
  uint8_t port_count = 0;
  uint8_t arrival_port = 0;
  uint16_t device_id = 0;
  uint32_t vendor_id = 0;
  Guid node_guid{};
  Guid port_guid{};
  uint16_t pkey_slots = 0;  // of each port of an adapter
};

NodeInfo decode_node_info(std::span<const uint8_t> data);
std::string decode_node_description(std::span<const uint8_t> data);
// From SwitchInfo. Only an enhanced port 0 has counters.
bool has_enhanced_port0(const SmpData& switch_info);

// What PortInfo's capability masks announce. A switch has them in port 0 alone.
struct PortCapabilities {
  bool extended_speeds = false;
  bool extended_speeds2 = false;
  bool port_info_extended = false;
};

// PortInfo's own values.
enum class PortState : uint8_t { down = 1, init = 2, armed = 3, active = 4 };
std::string_view to_string(PortState state);

// One end of a link.
struct LinkInfo {
  PortState state = PortState::down;
  std::optional<LinkRate> rate;
  uint16_t enabled_lanes = 0;   // bit n for n lanes
  uint16_t enabled_speeds = 0;  // by Speed

  bool is_up() const { return state != PortState::down; }
};

Lid decode_base_lid(std::span<const uint8_t> port_info);
PortCapabilities decode_port_capabilities(std::span<const uint8_t> port_info);
LinkInfo decode_link(std::span<const uint8_t> port_info, PortCapabilities capabilities);
// PortInfo shows FDR10 as QDR.
void add_fdr10(const SmpData& mellanox_port_info, LinkInfo& link);
// The widest and fastest that both ends have enabled.
std::optional<LinkRate> best_common_rate(const LinkInfo& a, const LinkInfo& b);

// Whether PortExtendedSpeedsCounters has the layout of RS-FEC.
bool is_rs_fec_active(const SmpData& port_info_extended);

}  // namespace pmad
