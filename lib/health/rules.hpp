// The default rules. docs/rules.md has the same table, with the sources.
#pragma once

#include "counters/table.hpp"
#include "health/finding.hpp"
#include "history/counts.hpp"

namespace pmad {

enum class CountClass : uint8_t {
  link_error,      // this link damaged data
  link_down,       // a fault if the link flapped, and none if a node restarted
  remote_error,    // another link damaged data
  discard,         // a healthy fabric drops packets every day
  waiting,         // a busy fabric waits
  retransmission,  // something on the path lost a packet
};

struct CountRule {
  std::string_view counter;
  CountClass count_class = CountClass::discard;
  uint64_t per_hour = 0;     // for a link error: more is a fault
  uint64_t per_restart = 0;  // for a link error: what the loss of the far end's signal can cause
};

// clang-format off
inline constexpr auto kCountRules = std::to_array<CountRule>({
  // One bad bit in 10^12 on a 4X QDR link. A signal that fades can fill the counter.
  {"SymbolErrorCounter",           CountClass::link_error, 120, 65535},
  // They are the symbol errors of a link with FEC.
  {kUncorrectableBlocks,           CountClass::link_error, 120, 65535},
  // Each is a lost packet or a retrained link, which a job survives now and then.
  {"PortRcvErrors",                CountClass::link_error, 10, 1000},
  {"LinkErrorRecoveryCounter",     CountClass::link_error, 10, 20},
  // The port counts these only after its own threshold of errors has been passed.
  {"LocalLinkIntegrityErrors",     CountClass::link_error, 0, 2},
  {"ExcessiveBufferOverrunErrors", CountClass::link_error, 0, 2},
  {"LinkDownedCounter",            CountClass::link_down},
  // An earlier link marked the packet as bad, and counted it itself.
  {"PortRcvRemotePhysicalErrors",  CountClass::remote_error},
  // Multicast, reboots, partitions and busy managers cause these. No cable does.
  {"PortXmitDiscards",             CountClass::discard},
  {"PortRcvSwitchRelayErrors",     CountClass::discard},
  {"PortXmitConstraintErrors",     CountClass::discard},
  {"PortRcvConstraintErrors",      CountClass::discard},
  {"VL15Dropped",                  CountClass::discard},
  {"QP1Dropped",                   CountClass::discard},
  {"PortXmitWait",                 CountClass::waiting},
});
// clang-format on

// An undated count of link errors is a fault only above this share of the bits received.
inline constexpr double kMostErrorsPerBit = 1e-12;
// One boot can take a link down three times. More link-downs than this in a day name the node.
inline constexpr uint64_t kMostRestartsPerDay = 5;

// Any other name is one of the driver's retransmission counters.
constexpr CountRule rule_for(std::string_view counter) {
  for (const CountRule& rule : kCountRules) {
    if (rule.counter == counter) return rule;
  }
  return {counter, CountClass::retransmission};
}

// Of a link that is slower than this source expects.
constexpr Severity severity_below(ExpectedRate::Source source) {
  using enum ExpectedRate::Source;
  if (source == usual || source == enabled) return Severity::note;
  return source == siblings ? Severity::warning : Severity::fault;
}

// From HDR on, 2X is a normal width: an HDR100 card enables 4X and HDR, and never runs both.
constexpr bool has_lost_lanes(LinkRate rate, uint8_t enabled_lanes) {
  const uint8_t least = rate.speed >= Speed::hdr ? 2 : 4;
  return rate.lanes < std::min(least, enabled_lanes);
}

// Links that are slower than their like are degraded while they are few. Many of them are another kind of
// cable or card.
constexpr bool are_few(size_t slower, size_t faster) {
  return slower < faster && slower <= std::max<size_t>(2, (slower + faster) / 10);
}

}  // namespace pmad
