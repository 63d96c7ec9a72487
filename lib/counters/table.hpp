// Every port counter, described once. Encoding, select bits, file names, JSON and metrics derive from here.
#pragma once

#include <array>
#include <bitset>
#include <optional>
#include <string_view>
#include <vector>

#include "mad/field.hpp"
#include "mad/link.hpp"

namespace pmad {

// An index into kCounters and into every per-counter array.
enum Counter : uint8_t {};

// The two attributes that show counters. Each has its own baselines.
enum CounterAttribute : uint8_t { kBasic, kExtended };
inline constexpr std::array kCounterAttributes{kBasic, kExtended};

enum class Unit : uint8_t { errors, ticks, words, packets };
// Counters that agents announce, and managers clear, together. `cast` is unicast and multicast packets.
enum class Group : uint8_t { error, congestion, traffic, cast };

// A counter's place in one attribute. Select bits from 16 up are those of CounterSelect2.
struct Placement {
  Field field;
  unsigned select_bit = 0;
};

struct CounterInfo {
  std::string_view name;    // as perfquery prints it
  std::string_view file;    // under counters/ in sysfs
  std::string_view metric;  // as node_exporter names it, where it does
  Group group;
  Unit unit;
  std::array<Placement, 2> in;  // by CounterAttribute
  Counter id{};                 // its row
};

constexpr Placement at(unsigned offset, unsigned width, unsigned select_bit) {
  return {in_data(offset, width), select_bit};
}

template <size_t rows>
constexpr auto numbered(std::array<CounterInfo, rows> table) {
  for (size_t row = 0; row < rows; ++row) table[row].id = static_cast<Counter>(row);
  return table;
}

// A row's number is its bit in pmad's own attributes, so new rows go last.
// clang-format off
inline constexpr auto kCounters = numbered(std::to_array<CounterInfo>({
  {"SymbolErrorCounter", "symbol_error", "symbol_error", Group::error, Unit::errors, {at(32, 16, 0), at(576, 64, 16)}},
  {"LinkErrorRecoveryCounter", "link_error_recovery", "link_error_recovery", Group::error, Unit::errors, {at(48, 8, 1), at(640, 64, 17)}},
  {"LinkDownedCounter", "link_downed", "link_downed", Group::error, Unit::errors, {at(56, 8, 2), at(704, 64, 18)}},
  {"PortRcvErrors", "port_rcv_errors", "port_errors_received", Group::error, Unit::errors, {at(64, 16, 3), at(768, 64, 19)}},
  {"PortRcvRemotePhysicalErrors", "port_rcv_remote_physical_errors", "port_receive_remote_physical_errors", Group::error, Unit::errors, {at(80, 16, 4), at(832, 64, 20)}},
  {"PortRcvSwitchRelayErrors", "port_rcv_switch_relay_errors", "port_receive_switch_relay_errors", Group::error, Unit::errors, {at(96, 16, 5), at(896, 64, 21)}},
  {"PortXmitDiscards", "port_xmit_discards", "port_discards_transmitted", Group::error, Unit::errors, {at(112, 16, 6), at(960, 64, 22)}},
  {"PortXmitConstraintErrors", "port_xmit_constraint_errors", "port_constraint_errors_transmitted", Group::error, Unit::errors, {at(128, 8, 7), at(1024, 64, 23)}},
  {"PortRcvConstraintErrors", "port_rcv_constraint_errors", "port_constraint_errors_received", Group::error, Unit::errors, {at(136, 8, 8), at(1088, 64, 24)}},
  {"LocalLinkIntegrityErrors", "local_link_integrity_errors", "local_link_integrity_errors", Group::error, Unit::errors, {at(152, 4, 9), at(1152, 64, 25)}},
  {"ExcessiveBufferOverrunErrors", "excessive_buffer_overrun_errors", "excessive_buffer_overrun_errors", Group::error, Unit::errors, {at(156, 4, 10), at(1216, 64, 26)}},
  {"VL15Dropped", "VL15_dropped", "vl15_dropped", Group::error, Unit::errors, {at(176, 16, 11), at(1280, 64, 27)}},
  {"QP1Dropped", "QP1_dropped", "qp1_dropped", Group::error, Unit::errors, {at(160, 16, 17), at(1408, 64, 29)}},
  {"PortXmitWait", "port_xmit_wait", "port_transmit_wait", Group::congestion, Unit::ticks, {at(320, 32, 16), at(1344, 64, 28)}},
  {"PortXmitData", "port_xmit_data", "port_data_transmitted_bytes", Group::traffic, Unit::words, {at(192, 32, 12), at(64, 64, 0)}},
  {"PortRcvData", "port_rcv_data", "port_data_received_bytes", Group::traffic, Unit::words, {at(224, 32, 13), at(128, 64, 1)}},
  {"PortXmitPkts", "port_xmit_packets", "port_packets_transmitted", Group::traffic, Unit::packets, {at(256, 32, 14), at(192, 64, 2)}},
  {"PortRcvPkts", "port_rcv_packets", "port_packets_received", Group::traffic, Unit::packets, {at(288, 32, 15), at(256, 64, 3)}},
  {"PortUnicastXmitPkts", "unicast_xmit_packets", "unicast_packets_transmitted", Group::cast, Unit::packets, {Placement{}, at(320, 64, 4)}},
  {"PortUnicastRcvPkts", "unicast_rcv_packets", "unicast_packets_received", Group::cast, Unit::packets, {Placement{}, at(384, 64, 5)}},
  {"PortMulticastXmitPkts", "multicast_xmit_packets", "multicast_packets_transmitted", Group::cast, Unit::packets, {Placement{}, at(448, 64, 6)}},
  {"PortMulticastRcvPkts", "multicast_rcv_packets", "multicast_packets_received", Group::cast, Unit::packets, {Placement{}, at(512, 64, 7)}},
}));
// clang-format on

inline constexpr size_t kCounterCount = kCounters.size();

constexpr std::optional<Counter> find_counter(std::string_view name) {
  for (const auto& counter : kCounters) {
    if (counter.name == name) return counter.id;
  }
  return std::nullopt;
}

// A misspelt name does not compile.
constexpr Counter counter_named(std::string_view name) {
  return find_counter(name).value();  // NOLINT(bugprone-unchecked-optional-access)
}

// For code that speaks of single counters.
inline constexpr Counter kSymbolErrors = counter_named("SymbolErrorCounter");
inline constexpr Counter kLinkErrorRecoveries = counter_named("LinkErrorRecoveryCounter");
inline constexpr Counter kLinkDowns = counter_named("LinkDownedCounter");
inline constexpr Counter kRcvErrors = counter_named("PortRcvErrors");
inline constexpr Counter kRcvRemotePhysicalErrors = counter_named("PortRcvRemotePhysicalErrors");
inline constexpr Counter kRcvSwitchRelayErrors = counter_named("PortRcvSwitchRelayErrors");
inline constexpr Counter kXmitDiscards = counter_named("PortXmitDiscards");
inline constexpr Counter kXmitConstraintErrors = counter_named("PortXmitConstraintErrors");
inline constexpr Counter kRcvConstraintErrors = counter_named("PortRcvConstraintErrors");
inline constexpr Counter kLocalLinkIntegrityErrors = counter_named("LocalLinkIntegrityErrors");
inline constexpr Counter kBufferOverruns = counter_named("ExcessiveBufferOverrunErrors");
inline constexpr Counter kVl15Dropped = counter_named("VL15Dropped");
inline constexpr Counter kQp1Dropped = counter_named("QP1Dropped");
inline constexpr Counter kXmitWait = counter_named("PortXmitWait");
inline constexpr Counter kXmitData = counter_named("PortXmitData");
inline constexpr Counter kRcvData = counter_named("PortRcvData");
inline constexpr Counter kXmitPackets = counter_named("PortXmitPkts");
inline constexpr Counter kRcvPackets = counter_named("PortRcvPkts");
inline constexpr Counter kUnicastXmitPackets = counter_named("PortUnicastXmitPkts");
inline constexpr Counter kUnicastRcvPackets = counter_named("PortUnicastRcvPkts");
inline constexpr Counter kMulticastXmitPackets = counter_named("PortMulticastXmitPkts");
inline constexpr Counter kMulticastRcvPackets = counter_named("PortMulticastRcvPkts");

using CounterSet = std::bitset<kCounterCount>;
using Counts = std::array<uint64_t, kCounterCount>;
// Absent is not zero.
using Readings = std::array<std::optional<uint64_t>, kCounterCount>;

template <typename... Groups>
constexpr CounterSet counters_in(Groups... groups) {
  uint64_t members = 0;
  for (const auto& counter : kCounters)
    members |= static_cast<uint64_t>(((counter.group == groups) || ...)) << counter.id;
  return {members};
}
inline constexpr CounterSet kAllCounters{all_ones(kCounterCount)};
inline constexpr CounterSet kErrorGroup = counters_in(Group::error);
inline constexpr CounterSet kCongestionGroup = counters_in(Group::congestion);
inline constexpr CounterSet kErrorsAndWait = counters_in(Group::error, Group::congestion);
inline constexpr CounterSet kTrafficGroup = counters_in(Group::traffic);
inline constexpr CounterSet kCastGroup = counters_in(Group::cast);

inline CounterSet present_in(const Readings& readings) {
  CounterSet present;
  for (const auto& counter : kCounters) present[counter.id] = readings[counter.id].has_value();
  return present;
}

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

// The most that a link can add to a counter in a second; 0 where its speed says nothing of that.
constexpr double most_per_second(Unit unit, LinkRate link) {
  constexpr double kShortestPacket = 24;
  const double octets = link.gbps() * 1e9 / 8;
  switch (unit) {
    case Unit::words: return octets / 4;
    case Unit::packets: return octets / kShortestPacket;
    case Unit::ticks: return octets;
    default: return 0;
  }
}

constexpr uint64_t saturating_add(uint64_t a, uint64_t b) { return a > UINT64_MAX - b ? UINT64_MAX : a + b; }

}  // namespace pmad
