// What a record keeps of the cable or transceiver in a port.
#pragma once

#include "counters/phy_reading.hpp"
#include "health/finding.hpp"

namespace pmad {

struct RecordedModule {
  std::string serial;  // other people's text; empty if the port holds nothing
  std::optional<double> raw_ber;
  std::optional<Finding> fault;  // the first that the judge found in its physical layer
};

// A reading's entry, if it differs enough from the last one to be kept. `last` may be null.
std::optional<RecordedModule> module_change(const RecordedModule* last, const PhyReading& reading);

// Lower raw error rates are too few errors to compare.
inline constexpr double kLeastComparedRawBer = 1e-12;

}  // namespace pmad
