// The rules for faults of a subnet that no cable shows. docs/audit.md gives their reasons.
#pragma once

#include "model/snapshot.hpp"
#include "model/subnet_finding.hpp"

namespace pmad {

// With `all`, what the snapshot lacks is unknown. Otherwise the checks go only as far as it was read.
SubnetFindings check_subnet(const FabricSnapshot& snapshot, SubnetChecks checks);

}  // namespace pmad
