// What a timeline keeps of the readings of the physical layer.
#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <tuple>

#include "model/timeline.hpp"

namespace pmad {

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

// Adds the reading if it has another serial number or raw error rate, or if it or the last entry is near a
// limit. `before` is the reading before it, and may be null. Bit errors are dated between the two.
void add_module_reading(Changes<ModuleStatus>& modules, const PhyReading& reading, const PhyReading* before,
                        std::optional<double> usual_raw_rate, Period round);

}  // namespace pmad
