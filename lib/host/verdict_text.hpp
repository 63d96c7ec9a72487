// A verdict and events as text. Each ends with a newline, and is safe to print.
#pragma once

#include "host/host_verdict.hpp"

namespace pmad {

// What node-problem-detector keeps of a plugin's output.
inline constexpr size_t kMaxVerdictLine = 80;

// The worst finding, in at most kMaxVerdictLine bytes with its newline.
std::string verdict_line(const Verdict& verdict, Zone zone);
// The same after Nagios' word for the status, with performance data.
std::string nagios_line(const Verdict& verdict, Zone zone);
// The window, every port and every finding.
std::string verdict_details(const Verdict& verdict, Zone zone);
std::string event_line(const ListedEvent& event, Zone zone);

int exit_status(Severity severity);
int nagios_status(Severity severity);

}  // namespace pmad
