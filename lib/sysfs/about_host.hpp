#pragma once

#include "history/about.hpp"
#include "rdma/inventory.hpp"

namespace pmad {

std::string host_name();
// This program, this host and the port's adapter.
About about_host(const PortId& port);

}  // namespace pmad
