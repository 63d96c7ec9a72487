#include "topology/topology.hpp"

#include <algorithm>
#include <set>

namespace pmad {
namespace {

bool is_cabled_to(const FabricPort& port, PortKey peer) { return port.peer && port.peer->key() == peer; }

// Whether an earlier port's cable may still be there.
bool keeps_its_place(const Ports& ports, const FabricPort& old) {
  if (!old.peer) return false;
  const FabricPort* far = find_port(ports, old.peer->key());
  return far == nullptr || is_cabled_to(*far, old.key());
}

}  // namespace

void sort_ports(Ports& ports) { std::ranges::sort(ports, {}, &FabricPort::key); }

const FabricPort* find_port(const Ports& ports, PortKey key) {
  const auto found = std::ranges::lower_bound(ports, key, {}, &FabricPort::key);
  return found != ports.end() && found->key() == key ? &*found : nullptr;
}

const FabricPort* far_end_of(const Ports& ports, const FabricPort& port) {
  const FabricPort* far = port.peer ? find_port(ports, port.peer->key()) : nullptr;
  return far != nullptr && far != &port && is_cabled_to(*far, port.key()) ? far : nullptr;
}

void remember_cables(Ports& ports, const Ports& earlier) {
  for (FabricPort& port : ports) {
    const FabricPort* old = port.peer ? nullptr : find_port(earlier, port.key());
    if (old == nullptr || !old->peer) continue;
    const FabricPort* far = find_port(ports, old->peer->key());
    const bool has_moved = far != nullptr && far->is_up() && far->peer && !is_cabled_to(*far, port.key());
    if (!has_moved) port.peer = far != nullptr ? far->self : *old->peer;
  }
}

void add_unreached(Ports& ports, const Ports& earlier) {
  std::set<Guid> still_cabled;
  for (const FabricPort& old : earlier) {
    if (keeps_its_place(ports, old)) still_cabled.insert(old.self.node->guid);
  }
  Ports unreached;
  for (const FabricPort& old : earlier) {
    const bool stays = old.peer ? keeps_its_place(ports, old) : still_cabled.contains(old.self.node->guid);
    if (!stays || find_port(ports, old.key()) != nullptr) continue;
    FabricPort& port = unreached.emplace_back(FabricPort{.self = old.self, .peer = old.peer, .lid = old.lid});
    const FabricPort* far = old.peer ? find_port(ports, old.peer->key()) : nullptr;
    if (far != nullptr && far->is_down()) {
      port.link = far->link;
      port.error = "its link is down";
    }
  }
  if (unreached.empty()) return;
  for (; !unreached.empty(); unreached.pop_back()) ports.push_back(std::move(unreached.back()));
  sort_ports(ports);
}

}  // namespace pmad
