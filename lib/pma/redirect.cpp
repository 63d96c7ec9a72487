#include "pma/redirect.hpp"

#include <algorithm>

#include "mad/header.hpp"

namespace pmad {

std::optional<Redirect> build_redirect(const Address& requester, const PortAddressing& port, Qpn qpn) {
  const Path& path = requester.path;
  Redirect redirect{.gid = port.first_gid,
                    .sl = path.sl,
                    .pkey = port.pkey_at(requester.pkey_index),
                    .qpn = qpn,
                    .qkey = kGsiQKey};
  if (!port.is_roce) {
    if (!is_unicast(port.base_lid)) return std::nullopt;
    redirect.lid = with_path_bits(port.base_lid, port.lmc, path.path_bits);
  }
  if (path.has_grh) {
    redirect.traffic_class = path.grh.traffic_class;
    redirect.flow_label = path.grh.flow_label;
  }
  return redirect;
}

void name_asked_gid(const Gid& gid, Mad& reply) {
  ClassPortInfo info = decode_class_port_info(reply);
  info.redirect.gid = gid;
  if (gid.is_zero()) {
    info.redirect = {};
    put(reply, header::kStatus, Status::ok);
  }
  encode(info, reply);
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
