// Merges the hosts that went away together into one row.
#pragma once

#include <vector>

#include "model/report.hpp"

namespace pmad {

// Hosts that went away together.
struct HostGroup {
  Subject outage;
  std::vector<const Subject*> hosts;  // in the report
};
std::vector<HostGroup> host_groups(const Report& report);

// The report's subjects, with one outage for hosts that went away together, and without those that are only
// the traces of a restart.
std::vector<Subject> one_for_each_event(const Report& report);

}  // namespace pmad
