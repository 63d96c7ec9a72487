// One answer from the records of several subnets.
#pragma once

#include <vector>

#include "model/report.hpp"

namespace pmad {

// The reports are of one question about a fabric, hosts or faults, and there is at least one.
Report join_reports(std::vector<Report> reports);

}  // namespace pmad
