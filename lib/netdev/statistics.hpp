// A driver's own statistics. The kernel gives them through an ioctl, and not through netlink.
#pragma once

#include "netdev/interface_facts.hpp"

namespace pmad {

// Any socket will do. The names are read each time, because mlx5 lists a priority's only while it has PFC.
Statistics read_statistics(int socket, const std::string& interface, bool (*is_wanted)(std::string_view));

}  // namespace pmad
