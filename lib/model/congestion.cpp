#include "model/congestion.hpp"

#include <algorithm>

namespace pmad {
namespace {

std::optional<double> share_of_link(const Port& port, std::optional<double> counts_per_second,
                                    double bytes_each) {
  if (!counts_per_second || !port.link || !port.link->rate) return std::nullopt;
  const LinkRate rate = *port.link->rate;
  // Up to QDR the nominal rate includes 8b/10b coding.
  const double bytes_per_second = rate.gbps() * 1e9 / 8 * (rate.speed <= Speed::qdr ? 0.8 : 1);
  return std::min(1.0, *counts_per_second * bytes_each / bytes_per_second);
}

// The bytes that could have been sent in one tick, by the manual of NVIDIA's ibdiagnet. PortSamplesControl
// does not tell: these chips mean different things by its Tick.
std::optional<double> bytes_per_tick(const Node& node, uint8_t lanes) {
  if (node.vendor_id != kMellanox || !node.is_switch()) return std::nullopt;
  switch (node.device_id) {
    case 0xc738:  // SwitchX
    case 0xcb20:  // Switch-IB
    case 0xcf08:  // Switch-IB 2
      return 32 * lanes;
    case 0xd2f0:  // Quantum
    case 0xd2f2:  // Quantum-2
    case 0xd2f4:  // Quantum-3
      return 8;
    default: return std::nullopt;
  }
}

}  // namespace

std::optional<double> share_waiting(const Port& port, const Change& change) {
  if (!port.link || !port.link->rate) return std::nullopt;
  const auto tick = bytes_per_tick(*port.self.node, port.link->rate->lanes);
  return tick ? share_of_link(port, change.per_second(kXmitWait), *tick) : std::nullopt;
}

std::optional<double> share_sending(const Port& port, const Change& change) {
  return share_of_link(port, change.per_second(kXmitData), static_cast<double>(to_bytes(Words{1})));
}

bool is_congested(const Port& port, const Change& change) {
  constexpr double kNotableShare = 0.01;
  constexpr double kNotableTicksPerSecond = 1000;
  if (const auto share = share_waiting(port, change)) return *share >= kNotableShare;
  const auto rate = change.per_second(kXmitWait);
  return rate ? *rate >= kNotableTicksPerSecond : change.counted[kXmitWait].value_or(0) > 0;
}

}  // namespace pmad
