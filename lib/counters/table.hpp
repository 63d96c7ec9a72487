// Every port counter, described once. Encoding, select bits, file names, JSON and metrics derive from here.
#pragma once

#include <array>
#include <bitset>
#include <optional>
#include <string_view>
#include <vector>

#include "mad/field.hpp"

namespace pmad {

// An index into kCounters and into every per-counter array.
enum Counter : uint8_t {
  kSymbolErrors,
  kLinkErrorRecoveries,
  kLinkDowns,
  kRcvErrors,
  kRcvRemotePhysicalErrors,
  kRcvSwitchRelayErrors,
  kXmitDiscards,
  kXmitConstraintErrors,
  kRcvConstraintErrors,
  kLocalLinkIntegrityErrors,
  kBufferOverruns,
  kVl15Dropped,
  kQp1Dropped,
  kXmitWait,
  kXmitData,
  kRcvData,
  kXmitPackets,
  kRcvPackets,
  kUnicastXmitPackets,
  kUnicastRcvPackets,
  kMulticastXmitPackets,
  kMulticastRcvPackets,
  kCounterCount,
};

// The two attributes that show counters. Each has its own baselines.
enum View : uint8_t { kBasic, kExtended };
inline constexpr std::array kViews{kBasic, kExtended};

enum class Unit : uint8_t { errors, ticks, words, packets };

// A counter's place in one attribute. Select bits from 16 up are those of CounterSelect2.
struct Placement {
  Field field;
  unsigned select_bit = 0;
};

struct CounterInfo {
  Counter id;
  std::string_view name;    // as perfquery prints it
  std::string_view file;    // under counters/ in sysfs
  std::string_view metric;  // as node_exporter names it, where it does
  Unit unit;
  std::array<Placement, 2> in;  // by View
};

constexpr Placement at(unsigned offset, unsigned width, unsigned select_bit) {
  return {in_data(offset, width), select_bit};
}

// clang-format off
inline constexpr std::array<CounterInfo, kCounterCount> kCounters{{
  {kSymbolErrors, "SymbolErrorCounter", "symbol_error", "symbol_error", Unit::errors, {at(32, 16, 0), at(576, 64, 16)}},
  {kLinkErrorRecoveries, "LinkErrorRecoveryCounter", "link_error_recovery", "link_error_recovery", Unit::errors, {at(48, 8, 1), at(640, 64, 17)}},
  {kLinkDowns, "LinkDownedCounter", "link_downed", "link_downed", Unit::errors, {at(56, 8, 2), at(704, 64, 18)}},
  {kRcvErrors, "PortRcvErrors", "port_rcv_errors", "port_errors_received", Unit::errors, {at(64, 16, 3), at(768, 64, 19)}},
  {kRcvRemotePhysicalErrors, "PortRcvRemotePhysicalErrors", "port_rcv_remote_physical_errors", "port_receive_remote_physical_errors", Unit::errors, {at(80, 16, 4), at(832, 64, 20)}},
  {kRcvSwitchRelayErrors, "PortRcvSwitchRelayErrors", "port_rcv_switch_relay_errors", "port_receive_switch_relay_errors", Unit::errors, {at(96, 16, 5), at(896, 64, 21)}},
  {kXmitDiscards, "PortXmitDiscards", "port_xmit_discards", "port_discards_transmitted", Unit::errors, {at(112, 16, 6), at(960, 64, 22)}},
  {kXmitConstraintErrors, "PortXmitConstraintErrors", "port_xmit_constraint_errors", "port_constraint_errors_transmitted", Unit::errors, {at(128, 8, 7), at(1024, 64, 23)}},
  {kRcvConstraintErrors, "PortRcvConstraintErrors", "port_rcv_constraint_errors", "port_constraint_errors_received", Unit::errors, {at(136, 8, 8), at(1088, 64, 24)}},
  {kLocalLinkIntegrityErrors, "LocalLinkIntegrityErrors", "local_link_integrity_errors", "local_link_integrity_errors", Unit::errors, {at(152, 4, 9), at(1152, 64, 25)}},
  {kBufferOverruns, "ExcessiveBufferOverrunErrors", "excessive_buffer_overrun_errors", "excessive_buffer_overrun_errors", Unit::errors, {at(156, 4, 10), at(1216, 64, 26)}},
  {kVl15Dropped, "VL15Dropped", "VL15_dropped", "vl15_dropped", Unit::errors, {at(176, 16, 11), at(1280, 64, 27)}},
  {kQp1Dropped, "QP1Dropped", "QP1_dropped", "qp1_dropped", Unit::errors, {at(160, 16, 17), at(1408, 64, 29)}},
  {kXmitWait, "PortXmitWait", "port_xmit_wait", "port_transmit_wait", Unit::ticks, {at(320, 32, 16), at(1344, 64, 28)}},
  {kXmitData, "PortXmitData", "port_xmit_data", "port_data_transmitted_bytes", Unit::words, {at(192, 32, 12), at(64, 64, 0)}},
  {kRcvData, "PortRcvData", "port_rcv_data", "port_data_received_bytes", Unit::words, {at(224, 32, 13), at(128, 64, 1)}},
  {kXmitPackets, "PortXmitPkts", "port_xmit_packets", "port_packets_transmitted", Unit::packets, {at(256, 32, 14), at(192, 64, 2)}},
  {kRcvPackets, "PortRcvPkts", "port_rcv_packets", "port_packets_received", Unit::packets, {at(288, 32, 15), at(256, 64, 3)}},
  {kUnicastXmitPackets, "PortUnicastXmitPkts", "unicast_xmit_packets", "unicast_packets_transmitted", Unit::packets, {Placement{}, at(320, 64, 4)}},
  {kUnicastRcvPackets, "PortUnicastRcvPkts", "unicast_rcv_packets", "unicast_packets_received", Unit::packets, {Placement{}, at(384, 64, 5)}},
  {kMulticastXmitPackets, "PortMulticastXmitPkts", "multicast_xmit_packets", "multicast_packets_transmitted", Unit::packets, {Placement{}, at(448, 64, 6)}},
  {kMulticastRcvPackets, "PortMulticastRcvPkts", "multicast_rcv_packets", "multicast_packets_received", Unit::packets, {Placement{}, at(512, 64, 7)}},
}};
// clang-format on

static_assert([] {
  for (size_t row = 0; row < kCounters.size(); ++row) {
    if (kCounters[row].id != row) return false;
  }
  return true;
}());

using CounterSet = std::bitset<kCounterCount>;
using Counts = std::array<uint64_t, kCounterCount>;
// Absent is not zero.
using Readings = std::array<std::optional<uint64_t>, kCounterCount>;

constexpr CounterSet counters_from(Counter first, Counter last) {
  return {all_ones(last + 1) & ~all_ones(first)};
}
inline constexpr CounterSet kAllCounters = counters_from(kSymbolErrors, kMulticastRcvPackets);
inline constexpr CounterSet kErrorGroup = counters_from(kSymbolErrors, kXmitWait);
inline constexpr CounterSet kTrafficGroup = counters_from(kXmitData, kRcvPackets);
inline constexpr CounterSet kCastGroup = counters_from(kUnicastXmitPackets, kMulticastRcvPackets);

inline std::vector<std::string_view> names_of(CounterSet counters) {
  std::vector<std::string_view> names;
  for (const auto& counter : kCounters) {
    if (counters[counter.id]) names.push_back(counter.name);
  }
  return names;
}

// Data counters count words of four octets. Bytes can outgrow 64 bits.
enum class Words : uint64_t {};
__extension__ enum class Bytes : unsigned __int128 {};
constexpr Words to_words(Bytes bytes) { return static_cast<Words>(static_cast<__uint128_t>(bytes) / 4); }
constexpr Bytes to_bytes(Words words) { return Bytes{static_cast<__uint128_t>(words) * 4}; }

constexpr uint64_t saturating_add(uint64_t a, uint64_t b) { return a > UINT64_MAX - b ? UINT64_MAX : a + b; }

}  // namespace pmad
