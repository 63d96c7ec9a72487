#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mad/address.hpp"

namespace pmad {

// The port that a client sends from.
struct LocalPort {
  std::string name;
  bool is_roce = false;
  bool is_active = false;
  bool requires_grh = false;  // as virtual functions may, on InfiniBand
  Lid lid{};
  uint8_t lmc = 0;
  Lid sm_lid{};
  uint8_t sm_sl = 0;
  std::vector<PKey> pkeys;
  std::vector<LocalGid> gids;  // on InfiniBand, only the first

  // Throws if the port is not in that partition.
  uint16_t pkey_index(PKey key) const;
  // To a port of this subnet. The path holds a GRH, which it uses only if this port requires one.
  Path path_to(Lid peer_lid, Guid peer_guid) const;
  // QP1 of a RoCE peer, from the local address that suits it best. Throws if none does.
  Address roce_address(const Gid& peer) const;
};

}  // namespace pmad
