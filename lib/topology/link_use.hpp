// Which links a set of hosts may use among themselves. None of this shows that a packet crossed a link.
#pragma once

#include "topology/routes.hpp"

namespace pmad {

struct LinkUse {
  // Surest first.
  enum class Certainty : uint8_t { own_cable, routed, shortest_path };
  static constexpr auto kCertaintyNames =
      std::to_array<std::string_view>({"own_cable", "routed", "shortest_path"});

  Certainty certainty{};
  size_t hosts = 0;  // that send or receive by a route over the link, if it is `routed`

  bool is_surer_than(const LinkUse& other) const {
    return certainty != other.certainty ? certainty < other.certainty : hosts > other.hosts;
  }
  bool operator==(const LinkUse&) const = default;
};

using HostPorts = std::vector<const FabricPort*>;

// Has an entry for both ends of each link. Only traffic between two different hosts counts.
std::map<PortKey, LinkUse> links_used(const Ports& ports, const Routes& routes,
                                      const std::vector<HostPorts>& hosts);

}  // namespace pmad
