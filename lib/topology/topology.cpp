#include "topology/topology.hpp"

#include <algorithm>
#include <set>

#include "base/fail.hpp"
#include "base/text.hpp"

namespace pmad {
namespace {

constexpr size_t kNamesakesShown = 4;

bool is_cabled_to(const FabricPort& port, PortKey peer) { return port.peer && port.peer->key() == peer; }

// Whether an earlier port's cable may still be there.
bool keeps_its_place(const Ports& ports, const FabricPort& old) {
  if (!old.peer) return false;
  const FabricPort* far = find_port(ports, old.peer->key());
  return far == nullptr || is_cabled_to(*far, old.key());
}

// One port for each node whose name fits.
template <typename Fits>
std::vector<const FabricPort*> ports_named(const Ports& ports, std::optional<uint8_t> number, Fits fits) {
  std::vector<const FabricPort*> found;
  for (const FabricPort& port : ports) {
    if (!fits(*port.self.node)) continue;
    if (found.empty() || found.back()->self.node != port.self.node) found.push_back(&port);
    if (port.self.port == number) found.back() = &port;
  }
  return found;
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

const FabricPort* find_named(const Ports& ports, const NodeNames& names, std::string_view name,
                             std::optional<uint8_t> port) {
  auto found = ports_named(ports, port, [&](const Node& node) {
    const auto mapped = names.find(node.guid);
    return node.name == name || (mapped != names.end() && mapped->second == name);
  });
  if (found.empty()) {
    found = ports_named(ports, port,
                        [&](const Node& node) { return node.name.substr(0, node.name.find(' ')) == name; });
  }
  if (found.size() <= 1) return found.empty() ? nullptr : found.front();

  std::string namesakes;
  for (const FabricPort* other : std::span(found).first(std::min(found.size(), kNamesakesShown))) {
    namesakes += fmt::format("\n  LID {}: {}", other->lid, printable(other->self.node->name));
  }
  fail("{} nodes are named \"{}\"; give the LID of one, such as:{}", found.size(), printable(name),
       namesakes);
}

}  // namespace pmad
