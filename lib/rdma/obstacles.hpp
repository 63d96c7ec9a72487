// Why a port cannot be used, each with its remedy. The daemon's log and `pmactl doctor` say the same.
#pragma once

#include <optional>
#include <string>

#include "rdma/inventory.hpp"

namespace pmad {

inline constexpr std::string_view kNoDevice =
    "no RDMA device: load the adapter's driver, as in `modprobe mlx5_ib`";
inline constexpr std::string_view kNoNetRaw =
    "no CAP_NET_RAW, which Q_Key 0x80010000 needs: run `systemctl start pmad`, or grant it with "
    "`setcap cap_net_raw+ep` on the program";
inline constexpr std::string_view kAgentTaken =
    "another PerfMgt agent is registered on this port: stop it (`fuser -v /dev/infiniband/umad*` finds it), "
    "or leave the port out with `exclude`";

// Empty if the limit is far off, and so is not why memory was refused.
std::optional<std::string> memlock_obstacle();
// A missing module, device file or permission.
std::optional<std::string> umad_obstacle(const PortId& port);
std::optional<std::string> uverbs_obstacle(const std::string& device);

}  // namespace pmad
