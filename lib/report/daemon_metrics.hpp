#pragma once

#include <span>

#include "report/port_report.hpp"

namespace pmad {

// The text of `metrics_file`.
std::string daemon_metrics(std::span<const PortReport> ports, Time now);

}  // namespace pmad
