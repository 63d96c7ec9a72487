// The firmware's counts of a port, as a sweep prints them and a later one reads them back.
#pragma once

#include "counters/phy_reading.hpp"
#include "json/json.hpp"

namespace pmad {

Json phy_counts_json(const PhyCounts& counts);
// Without the time of the reading. Throws.
PhyCounts read_phy_counts(const Json& json);

// From a port's "phy" object, as much as later rates need: the counts and the serial number. Throws.
PhyReading read_earlier_phy(const Json& phy);

}  // namespace pmad
