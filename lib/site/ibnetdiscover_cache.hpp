// The file that `ibnetdiscover --cache` writes. libibnetdisc's own reader refuses one that was written during
// a PortInfo timeout, in which a node lists a port that has no record.
#pragma once

#include "model/port.hpp"

namespace pmad {

inline constexpr size_t kMaxTopologyCacheSize = size_t{256} << 20;
inline constexpr size_t kMaxTopologyCachePorts = 1'000'000;

// Its ports and cables. Throws if the bytes are no such cache, and names `file`.
Ports parse_topology_cache(std::string_view bytes, std::string_view file);

}  // namespace pmad
