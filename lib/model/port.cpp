#include "model/port.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>
#include <utility>

#include "history/counts.hpp"
#include "model/name_forms.hpp"

namespace pmad {
namespace {

constexpr uint16_t kAggregationNodeDevice = 0xcf09;

// Whether an earlier port's cable may still be there.
bool keeps_its_place(const Ports& ports, const Port& old) {
  if (!old.peer) return false;
  const Port* far = find_port(ports, *old.peer);
  return far == nullptr || far->peer == old.self;
}

}  // namespace

Role role_of(bool is_switch, std::string_view description, uint16_t device_id) {
  if (is_switch) return Role::switch_;
  return device_id == kAggregationNodeDevice || is_aggregation_node(description) ? Role::aggregation
                                                                                 : Role::adapter;
}

bool is_unnamed_adapter(const Node& node) { return node.role == Role::adapter && is_nameless(node.name); }

std::string short_name(const Node& node) {
  return is_nameless(node.name) && node.has_guid() ? to_string(node.guid)
                                                   : std::string(switch_name(node.name));
}

NodePtr named_by(const NodeNames& names, const NodePtr& node) {
  const auto mapped = names.find(node->guid);
  if (!node->has_guid() || mapped == names.end() || (mapped->second == node->name && !node->aliases.empty()))
    return node;
  auto named = std::make_shared<Node>(*node);
  named->aliases.push_back(std::exchange(named->name, mapped->second));
  return named;
}

PortRef listed_port(const std::string& entry, std::optional<Gid> address) {
  return {std::make_shared<Node>(Node{.name = entry, .role = Role::listed, .address = address})};
}

PortSetup& Port::setup_to_change() {
  const auto own = setup ? std::make_shared<PortSetup>(*setup) : std::make_shared<PortSetup>();
  setup = own;
  return *own;
}

bool Port::has_cable() const {
  const bool is_inside = self.node->is_aggregation() || (peer && peer->node->is_aggregation());
  return self.port != 0 && !is_inside && (peer || is_up());
}

std::string_view Port::blocks_counter() const {
  const bool phy_has_plr = phy && phy->fec().value_or(FecMode{}).retransmits;
  if (plr == Plr::on || (plr != Plr::off && phy_has_plr)) return kResentBlocks;
  return plr == Plr::unknown ? kPerhapsResentBlocks : kUncorrectableBlocks;
}

void sort_ports(Ports& ports) { std::ranges::sort(ports, {}, &Port::self); }

const Port* find_port(const Ports& ports, const PortRef& ref) {
  const auto found = std::ranges::lower_bound(ports, ref, {}, &Port::self);
  return found != ports.end() && found->self == ref ? &*found : nullptr;
}

const Port* far_end_of(const Ports& ports, const Port& port) {
  const Port* far = port.peer ? find_port(ports, *port.peer) : nullptr;
  return far != nullptr && far != &port && far->peer == port.self ? far : nullptr;
}

PortList far_ends_of(const Ports& ports) {
  PortList far_ends(ports.size());
  for (auto port = ports.begin(); port != ports.end(); ++port) {
    const std::optional<PortRef>& peer = port->peer;
    if (!peer || !(port->self < *peer)) continue;
    const auto far = std::ranges::lower_bound(port, ports.end(), *peer, {}, &Port::self);
    if (far == ports.end() || far->self != peer || far->peer != port->self) continue;
    far_ends[port - ports.begin()] = &*far;
    far_ends[far - ports.begin()] = &*port;
  }
  return far_ends;
}

void change_nodes(Ports& ports, const std::function<NodePtr(const NodePtr&)>& change) {
  std::unordered_map<NodePtr, NodePtr> changed;
  const auto change_end = [&](PortRef& end) {
    NodePtr& node = changed[end.node];
    if (!node) node = change(end.node);
    end.node = node;
  };
  for (Port& port : ports) {
    change_end(port.self);
    if (port.peer) change_end(*port.peer);
  }
}

void name_nodes(Ports& ports, const NodeNames& names) {
  if (!names.empty()) change_nodes(ports, [&](const NodePtr& node) { return named_by(names, node); });
}

void remember_cables(Ports& ports, const Ports& earlier) {
  for (Port& port : ports) {
    const Port* old = port.peer ? nullptr : find_port(earlier, port.self);
    if (old == nullptr || !old->peer) continue;
    const Port* far = find_port(ports, *old->peer);
    const bool has_moved = far != nullptr && far->is_up() && far->peer && far->peer != port.self;
    if (!has_moved) port.peer = far != nullptr ? far->self : *old->peer;
  }
}

void add_unreached(Ports& ports, const Ports& earlier, std::string_view error) {
  remember_cables(ports, earlier);
  std::vector<const Port*> absent;
  for (const Port& old : earlier) {
    if (find_port(ports, old.self) == nullptr) absent.push_back(&old);
  }
  if (absent.empty()) return;
  std::set<Guid> still_cabled;
  for (const Port& old : earlier) {
    if (keeps_its_place(ports, old)) still_cabled.insert(old.self.node->guid);
  }
  Ports unreached;
  for (const Port* old : absent) {
    if (old->peer ? !keeps_its_place(ports, *old) : !still_cabled.contains(old->self.node->guid)) continue;
    Port& port = unreached.emplace_back(
        Port{.self = old->self, .peer = old->peer, .lid = old->lid, .error = std::string(error)});
    const Port* far = old->peer ? find_port(ports, *old->peer) : nullptr;
    if (far != nullptr && far->is_down()) {
      port.link = far->link;
      port.error = "its link is down";
    }
  }
  for (; !unreached.empty(); unreached.pop_back()) ports.push_back(std::move(unreached.back()));
  sort_ports(ports);
}

}  // namespace pmad
