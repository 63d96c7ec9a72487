// Logs go to the journal under systemd and to stderr otherwise, from a thread of their own.
#pragma once

#include <spdlog/logger.h>

#include <memory>
#include <string>

#include "rdma/inventory.hpp"

namespace pmad {

using Log = std::shared_ptr<spdlog::logger>;

Log daemon_log();
// Its lines begin with the port's name, and carry RDMA_DEVICE and RDMA_PORT in the journal.
// Each of `fields`, as NAME=VALUE, goes with them there.
Log port_log(const PortId& port, const std::vector<std::string>& fields = {});
void set_log_level(const std::string& level);

}  // namespace pmad
