// The judge's rules for the physical layer. docs/cables.md gives the reason for each limit.
#pragma once

#include "counters/phy_reading.hpp"
#include "health/finding.hpp"
#include "topology/topology.hpp"

namespace pmad {

// The names under which a finding's `counter` gives what was measured.
inline constexpr std::string_view kSymbolBer = "symbol_ber";
inline constexpr std::string_view kEffectiveBer = "effective_ber";
inline constexpr std::string_view kRawBer = "raw_ber";
inline constexpr std::string_view kModuleTemperature = "temperature";
inline constexpr std::string_view kModuleVoltage = "voltage";
inline constexpr std::string_view kRxPowerName = "rx_power";
inline constexpr std::string_view kTxPowerName = "tx_power";

// Whether the rates cover enough bits to be judged.
bool has_enough_bits(const PhyRates& rates);

// The median raw error rate among a fabric's cables of one speed, FEC mode and type.
class UsualRawRates {
 public:
  explicit UsualRawRates(const Ports& ports);
  // Empty where there are too few like it.
  std::optional<double> of(const PhyReading& reading) const;

 private:
  using Likeness = std::tuple<Speed, std::string_view, std::string_view>;
  static std::optional<Likeness> likeness_of(const PhyReading& reading);

  std::map<Likeness, double> medians_;
};

// One end's findings. What was not read gives none.
std::vector<Finding> judge_phy(const PhyReading& reading, std::optional<double> usual_raw_rate, Side side);

}  // namespace pmad
