#pragma once

#include <span>

#include "host/port_report.hpp"
#include "json/json.hpp"

namespace pmad {

// What `pmactl status --json` prints.
Json status_json(const DaemonReport& daemon, Time now);

}  // namespace pmad
