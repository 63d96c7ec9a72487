#pragma once

#include "counters/phy_reading.hpp"
#include "json/json.hpp"

namespace pmad {

// Every key is always there, and is null where nothing was read.
Json phy_json(const PhyReading& reading);

}  // namespace pmad
