#pragma once

#include "counters/change.hpp"
#include "json/json.hpp"
#include "mad/details.hpp"

namespace pmad {

// Keyed by perfquery's names. Absent counters are left out.
Json counters_json(const Readings& readings);
// In wire units a second.
Json rates_json(const Change& change);
Json details_json(const Details& details);

}  // namespace pmad
