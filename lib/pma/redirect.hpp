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

  bool operator==(const PartitionQp&) const = default;
};

// A port's addresses, as the subnet manager or the network set them.
struct PortAddressing {
  bool is_roce = false;
  Lid base_lid{};
  uint8_t lmc = 0;
  Gid first_gid;
  std::vector<PKey> pkeys;

  // An invalid one for an index past the table.
  PKey pkey_at(size_t index) const { return index < pkeys.size() ? pkeys[index] : PKey{}; }
};

// Every field comes from the request's own address. `qpn` is the QP of its partition. Empty if the port has
// no LID.
std::optional<Redirect> build_redirect(const Address& requester, const PortAddressing& port, Qpn qpn);
// A redirect names the port's first GID until this puts in the one that a request with a GRH was sent to.
// If that is zero, the address is no longer ours, and the reply ceases to be a redirect.
void name_asked_gid(const Gid& gid, Mad& reply);

// The P_Key indexes to bind a QP to, one for each partition that is `allowed` (by default, all).
// Partitions that have a QP come first, so the limit never takes one away.
std::vector<uint16_t> choose_partitions(std::span<const PKey> table,
                                        const std::optional<std::vector<PKey>>& allowed,
                                        std::span<const PartitionQp> existing);

}  // namespace pmad
