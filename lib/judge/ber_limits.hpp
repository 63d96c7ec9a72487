// The bit error rates that a link may have. docs/optics.md gives the source.
#pragma once

#include <optional>

#include "counters/phy_reading.hpp"

namespace pmad {

// Each is empty where the source has no limit for such a link.
struct BerLimits {
  std::optional<double> raw;
  std::optional<double> effective;
  std::optional<double> symbol;
};

// By the chip, the speed, the FEC mode and the kind of cable.
BerLimits ber_limits_of(const PhyReading& reading);

}  // namespace pmad
