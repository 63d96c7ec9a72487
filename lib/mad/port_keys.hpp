// The keys that a subnet manager has given to ports, as its files list them.
#pragma once

#include <map>
#include <string>
#include <utility>

#include "mad/field.hpp"
#include "mad/ids.hpp"

namespace pmad {

// In a PerfMgt request. The place is inferred from the M_Key's and the VS key's; pmad-files(5) says more.
inline constexpr Field kPmKeyField{24 * 8, 64};

// By port GUID. A port whose key is 0 has none, and is not listed.
using PortKeys = std::map<Guid, uint64_t>;

inline uint64_t key_of(const PortKeys& keys, Guid port, uint64_t otherwise = 0) {
  const auto found = keys.find(port);
  return found != keys.end() ? found->second : otherwise;
}

// From a port's GUID and number to the port GUID at the other end of its cable. A switch's ports share a
// GUID.
using Neighbors = std::map<std::pair<Guid, uint8_t>, Guid>;

template <typename Table>
struct KeyFile {
  Table entries;
  std::string name;
  bool is_named = false;      // by the user
  bool is_forbidden = false;  // this user may not read it, or its folder
};

struct FabricKeys {
  KeyFile<PortKeys> m;
  KeyFile<PortKeys> pm;
  KeyFile<Neighbors> neighbors;
};

}  // namespace pmad
