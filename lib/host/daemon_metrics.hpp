#pragma once

#include "host/port_report.hpp"

namespace pmad {

// The text of `metrics_file`.
std::string daemon_metrics(const DaemonReport& daemon, Time now);

}  // namespace pmad
