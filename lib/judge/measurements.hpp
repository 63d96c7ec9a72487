// The gauges of the physical layer, and the judge's rules for them. docs/optics.md gives the reasons.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "counters/phy_reading.hpp"
#include "judge/finding.hpp"
#include "judge/measures.hpp"

namespace pmad {

// One value of a gauge, with all that is needed to judge it.
struct Measurement {
  std::string measure;
  double value = 0;
  std::optional<Monitor::Alarms>
      alarms;  // the module's own, or from 0 to the limit of this link's error rate
  // What it is compared with: the best lane's power, the raw BER of like cables, or the most that FEC
  // corrects.
  std::optional<double> reference;
  std::optional<uint8_t> lane;
  // For what follows from the firmware's counts.
  std::optional<uint64_t> errors;
  std::optional<Millis> span;
  bool is_undated = false;  // they are all since the last clear
};

// Whether the rates cover enough bits to be judged.
bool has_enough_bits(const PhyRates& rates);

// Those that a rule applies to. Of several lanes it gives the worst.
std::vector<Measurement> measurements_of(const PhyReading& reading, std::optional<double> usual_raw_rate);

std::optional<Finding> judge_measurement(const Measurement& measurement);

}  // namespace pmad
