#include "transport/ip_route.hpp"

#include <netinet/in.h>
#include <sys/socket.h>

#include <algorithm>

#include "os/fd.hpp"
#include "transport/transports.hpp"

namespace pmad {
namespace {

constexpr uint16_t kRocePort = 4791;

// Connecting a UDP socket looks the route up and sends nothing.
template <typename SocketAddress>
bool replace_by_source(SocketAddress& address) {
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  const Fd udp(socket(generic->sa_family, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  return udp && connect(udp.get(), generic, size) == 0 && getsockname(udp.get(), generic, &size) == 0;
}

std::optional<Gid> routed_source(Gid gid) {
  if (gid.is_ipv4()) {
    sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(kRocePort)};
    std::memcpy(&address.sin_addr, &gid.bytes[12], sizeof address.sin_addr);
    if (!replace_by_source(address)) return std::nullopt;
    std::memcpy(&gid.bytes[12], &address.sin_addr, sizeof address.sin_addr);
    return gid;
  }
  sockaddr_in6 address{.sin6_family = AF_INET6, .sin6_port = htons(kRocePort)};
  std::ranges::copy(gid.bytes, std::begin(address.sin6_addr.s6_addr));
  if (!replace_by_source(address)) return std::nullopt;
  return Gid::from_bytes(address.sin6_addr.s6_addr);
}

bool holds(const LocalPort& port, const std::optional<Gid>& address) {
  return address && std::ranges::count(port.gids, *address, &LocalGid::gid) > 0;
}

}  // namespace

RoceRoutes::RoceRoutes() {
  for (const PortInfo& port : sending_ports()) {
    if (port.is_roce && read_link(port.id).state == "active")
      ports_.emplace_back(port.id, read_local_port(port.id));
  }
}

std::optional<PortId> RoceRoutes::port_towards(const Gid& peer) const {
  const std::optional<Gid> source = ports_.size() > 1 ? routed_source(peer) : std::nullopt;
  for (const auto& [id, local] : ports_) {
    if (holds(local, source)) return id;
  }
  return ports_.empty() ? std::nullopt : std::optional(ports_.front().first);
}

std::optional<PortId> roce_port_towards(const Gid& peer) {
  return !peer.is_ipv4() && peer.bytes[0] == 0xfe ? std::nullopt : RoceRoutes().port_towards(peer);
}

void keep_routed_source(LocalPort& port, const Gid& peer) {
  const std::optional<Gid> source = routed_source(peer);
  if (holds(port, source)) std::erase_if(port.gids, [&](const LocalGid& own) { return own.gid != source; });
}

}  // namespace pmad
