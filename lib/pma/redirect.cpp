#include "pma/redirect.hpp"

#include <algorithm>

namespace pmad {

std::optional<Redirect> build_redirect(const Address& requester, const Gid& own_gid,
                                       const PortAddressing& port, std::span<const PartitionQp> qps) {
  if (requester.pkey_index >= port.pkeys.size()) return std::nullopt;
  const PKey pkey = port.pkeys[requester.pkey_index];
  const auto qp = std::ranges::find(qps, partition_of(pkey), [](auto q) { return partition_of(q.pkey); });
  if (qp == qps.end()) return std::nullopt;

  const Path& path = requester.path;
  Redirect redirect{.gid = own_gid, .sl = path.sl, .pkey = pkey, .qpn = qp->qpn, .qkey = kGsiQKey};
  if (!port.is_roce) {
    if (!is_unicast(port.base_lid)) return std::nullopt;
    redirect.lid = with_path_bits(port.base_lid, port.lmc, path.path_bits);
  }
  if (path.has_grh) {
    if (own_gid.is_zero()) return std::nullopt;
    redirect.traffic_class = path.grh.traffic_class;
    redirect.flow_label = path.grh.flow_label;
  }
  return redirect;
}

std::vector<uint16_t> choose_partitions(std::span<const PKey> table,
                                        const std::optional<std::vector<PKey>>& allowed,
                                        std::span<const PartitionQp> existing) {
  std::vector<uint16_t> chosen;
  const auto consider = [&](PKey key) {
    if (chosen.size() == kMaxPartitions || (allowed && !index_of_partition(*allowed, key))) return;
    const auto index = index_of_partition(table, key);
    if (index && std::ranges::find(chosen, *index) == chosen.end()) chosen.push_back(*index);
  };
  for (const PartitionQp& qp : existing) consider(qp.pkey);
  for (const PKey key : table) consider(key);
  return chosen;
}

}  // namespace pmad
