#pragma once

#include "netdev/interface_facts.hpp"

namespace pmad {

// Empty if the driver has no PFC.
std::optional<DcbFacts> read_dcb(const std::string& interface);

}  // namespace pmad
