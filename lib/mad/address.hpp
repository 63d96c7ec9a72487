#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "mad/ids.hpp"

namespace pmad {

// An entry of a local port's GID table.
struct LocalGid {
  Gid gid;
  uint8_t index = 0;
  bool over_udp = false;  // RoCE v2
};

// What a GRH adds to a path.
struct GlobalRoute {
  Gid peer;
  Gid local;
  uint32_t flow_label = 0;
  uint8_t traffic_class = 0;
  bool over_udp = false;  // RoCE v2

  bool operator==(const GlobalRoute&) const = default;
};

// The way between this port and a peer's: all that an address handle holds.
struct Path {
  Lid lid{};  // the peer's
  uint8_t sl = 0;
  uint8_t path_bits = 0;  // the low bits of our own LID
  bool has_grh = false;
  GlobalRoute grh;

  // All that is not in the GRH, as one number.
  uint32_t local_key() const { return raw(lid) | (uint32_t{sl} << 16) | (uint32_t{path_bits} << 24); }
  bool operator==(const Path& other) const {
    return local_key() == other.local_key() && has_grh == other.has_grh && (!has_grh || grh == other.grh);
  }
};

struct Address {
  Path path;
  Qpn qpn = kQp1;
  QKey qkey = kGsiQKey;
  uint16_t pkey_index = 0;
  uint8_t gid_index = 0;  // of path.grh.local, where it is known
  uint64_t pm_key = 0;    // which a client puts into its PerfMgt requests

  bool operator==(const Address&) const = default;
};

// "LID 4" or "192.0.2.1".
std::string port_name(const Path& path);
// "LID 4 QP 577".
std::string to_string(const Address& address);

// The 40 bytes before the payload of a UD receive buffer.
using GrhSlot = std::array<uint8_t, 40>;

// The route back to the sender. On RoCE the slot may hold an IPv4 header instead of a GRH.
GlobalRoute route_from_grh(const GrhSlot& slot, bool is_roce);

}  // namespace pmad
