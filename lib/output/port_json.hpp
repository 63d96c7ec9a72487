#pragma once

#include <span>

#include "counters/change.hpp"
#include "json/json.hpp"
#include "output/port_report.hpp"

namespace pmad {

// Keyed by perfquery's names. Absent counters are left out.
Json counters_json(const Readings& readings);
// In wire units a second.
Json rates_json(const Change& change);
// What `pmactl status --json` prints.
Json status_json(const DaemonReport& daemon, Time now);

}  // namespace pmad
