// Which partitions get a UD QP, and the redirect that sends a requester there.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "mad/address.hpp"
#include "mad/class_port_info.hpp"

namespace pmad {

inline constexpr size_t kMaxPartitions = 16;

struct PartitionQp {
  PKey pkey{};
  Qpn qpn{};
};

// A port's addresses, as the subnet manager or the network set them.
struct PortAddressing {
  bool is_roce = false;
  Lid base_lid{};
  uint8_t lmc = 0;
  std::vector<PKey> pkeys;
};

// Every field comes from the request's own address. `own_gid` is the GID that it was sent to, or without
// a GRH the port's first. Empty if its partition has no QP, or the address that it asked is no longer ours.
std::optional<Redirect> build_redirect(const Address& requester, const Gid& own_gid,
                                       const PortAddressing& port, std::span<const PartitionQp> qps);

// The P_Key indexes to bind a QP to, one for each partition that is `allowed` (by default, all).
// Partitions that have a QP come first, so the limit never takes one away.
std::vector<uint16_t> choose_partitions(std::span<const PKey> table,
                                        const std::optional<std::vector<PKey>>& allowed,
                                        std::span<const PartitionQp> existing);

}  // namespace pmad
