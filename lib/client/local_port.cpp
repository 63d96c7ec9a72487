#include "client/local_port.hpp"

#include <algorithm>
#include <bit>
#include <tuple>

#include "base/fail.hpp"

namespace pmad {
namespace {

int common_prefix_bits(const Gid& a, const Gid& b) {
  const int in_prefix = std::countl_zero(a.prefix() ^ b.prefix());
  return in_prefix < 64 ? in_prefix : 64 + std::countl_zero(raw(a.guid()) ^ raw(b.guid()));
}

}  // namespace

uint16_t LocalPort::pkey_index(PKey key) const {
  const auto index = index_of_partition(pkeys, key);
  if (!index) fail("P_Key {} is not in the table of {}", key, name);
  return *index;
}

Path LocalPort::path_to(Lid peer_lid, Guid peer_guid) const {
  const Gid& own = gids.at(0).gid;
  return {.lid = peer_lid,
          .has_grh = requires_grh,
          .grh = {.peer = Gid::from_halves(own.prefix(), peer_guid), .local = own}};
}

Address LocalPort::roce_address(const Gid& peer) const {
  const auto suitability = [&](const LocalGid& own) {
    return std::tuple(own.gid.is_ipv4() == peer.is_ipv4(), own.gid.is_link_local() == peer.is_link_local(),
                      own.over_udp, common_prefix_bits(own.gid, peer));
  };
  const auto best = std::ranges::max_element(gids, {}, suitability);
  if (best == gids.end() || best->gid.is_ipv4() != peer.is_ipv4()) {
    fail("{} has no IPv{} address to reach {} from", name, peer.is_ipv4() ? 4 : 6, peer);
  }
  return {.path = {.has_grh = true, .grh = {.peer = peer, .local = best->gid, .over_udp = best->over_udp}},
          .gid_index = best->index};
}

}  // namespace pmad
