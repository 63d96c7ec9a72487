// The rules for what lies behind a port: its PCIe links, its device file and the members of its bond.
#pragma once

#include "host/host_port.hpp"

namespace pmad {

// `present` is the last reading, if the condition still holds, and otherwise empty.
std::vector<Finding> judge_adapter(const Condition& condition, const EthernetReading& present);

}  // namespace pmad
