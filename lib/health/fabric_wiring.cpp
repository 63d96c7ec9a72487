// Holds the cables against a plan or a baseline.
#include <algorithm>
#include <set>

#include "health/fabric_layout.hpp"
#include "topology/name_forms.hpp"

namespace pmad {
namespace {

// Null unless discovery went through a cable at this port.
const FabricPort* live_far_end(const Ports& ports, const FabricPort& port) {
  if (!port.discovered || port.is_down() || !port.unexplored.empty()) return nullptr;
  const FabricPort* far = far_end_of(ports, port);
  const bool is_cable = far != nullptr && !is_aggregation_node(port.self.node->name) &&
                        !is_aggregation_node(far->self.node->name);
  return is_cable ? far : nullptr;
}

bool has_node(const Ports& ports, Guid guid) {
  const auto found = std::ranges::lower_bound(ports, PortKey{guid, 0}, {}, &FabricPort::key);
  return found != ports.end() && found->self.node->guid == guid && (found->discovered || found->is_up());
}

// A planned port whose cable leads elsewhere. Either end of such a cable could be the one to move.
struct WrongEnd {
  const FabricPort* port = nullptr;
  const FabricPort* far = nullptr;
  const CableEnd* planned = nullptr;
};

// Lowest for the end that had best stay: one whose cable has a place to go, on the same switch if possible.
auto reluctance(const Ports& ports, const WrongEnd& end) {
  return std::tuple(find_port(ports, end.planned->key()) == nullptr, end.port->self.node->is_switch,
                    end.planned->node != end.far->self.node);
}

LayoutFindings choose_moves(const Ports& ports, std::vector<WrongEnd> wrong) {
  std::ranges::stable_sort(wrong, {}, [&](const WrongEnd& end) { return reluctance(ports, end); });
  std::map<PortKey, const WrongEnd*> by_key;
  for (const WrongEnd& end : wrong) by_key[end.port->key()] = &end;

  LayoutFindings findings;
  std::set<PortKey> reported;
  for (const WrongEnd& first : wrong) {
    // The cable that is in the way must leave that port, and so its other end stays.
    for (const WrongEnd* end = &first; end != nullptr && !reported.contains(end->port->key());) {
      reported.insert({end->port->key(), end->far->key()});
      findings.push_back({FindingKind::miswired, end->port, *end->planned});
      const auto in_the_way = by_key.find(end->planned->key());
      const auto next =
          in_the_way != by_key.end() ? by_key.find(in_the_way->second->far->key()) : by_key.end();
      end = next != by_key.end() ? next->second : nullptr;
    }
  }
  return findings;
}

}  // namespace

LayoutFindings compare_with_plan(const Ports& ports, const MatchedPlan& plan) {
  // A plan for part of the fabric says nothing of nodes that it does not name.
  std::set<Guid> planned_nodes;
  for (const ExpectedCable& cable : plan.cables)
    planned_nodes.insert({cable.ends[0].node->guid, cable.ends[1].node->guid});

  std::vector<WrongEnd> wrong;
  LayoutFindings unplanned;
  for (const FabricPort& port : ports) {
    const FabricPort* far = live_far_end(ports, port);
    if (far == nullptr) continue;
    if (const ExpectedCable* cable = plan.cable_at(port.key())) {
      const CableEnd& planned = cable->other_than(port.key());
      if (planned.key() != far->key()) wrong.push_back({&port, far, &planned});
    } else if (port.key() < far->key() && plan.cable_at(far->key()) == nullptr &&
               (planned_nodes.contains(port.self.node->guid) ||
                planned_nodes.contains(far->self.node->guid))) {
      unplanned.push_back({FindingKind::unplanned, far->self.node->is_switch ? &port : far});
    }
  }
  LayoutFindings findings = choose_moves(ports, std::move(wrong));
  findings.insert(findings.end(), unplanned.begin(), unplanned.end());
  return findings;
}

void expect_planned_cables(Ports& ports, const MatchedPlan& plan) {
  add_planned_peers(ports, plan);
  std::map<PortKey, FabricPort*> displaced;
  for (FabricPort& port : ports) {
    if (port.discovered && port.is_down() && !port.peer && plan.cable_at(port.key()) != nullptr)
      displaced[port.key()] = &port;
  }
  if (displaced.empty()) return;
  for (const LayoutFinding& move : compare_with_plan(ports, plan)) {
    if (move.other) displaced.erase(move.other->key());
  }
  for (const auto& [key, port] : displaced) port->peer = plan.cable_at(key)->other_than(key);
}

LayoutFindings compare_with_baseline(const Ports& ports, const Ports& baseline) {
  LayoutFindings findings;
  std::set<PortKey> reported;
  for (const bool of_switches : {false, true}) {
    for (const FabricPort& port : ports) {
      const FabricPort* far = port.self.node->is_switch == of_switches ? live_far_end(ports, port) : nullptr;
      const FabricPort* old = far != nullptr ? find_port(baseline, port.key()) : nullptr;
      if (old == nullptr || !old->peer || old->peer->key() == far->key()) continue;
      const bool is_new = find_port(baseline, far->key()) == nullptr;
      const bool was_replaced =
          is_new && !has_node(ports, old->peer->node->guid) && old->peer->port == far->self.port;
      // A host speaks for its own cable, and a new host has not moved.
      if (was_replaced || (of_switches && !far->self.node->is_switch) || !reported.insert(port.key()).second)
        continue;
      reported.insert(far->key());
      findings.push_back({FindingKind::moved, &port, old->peer});
    }
  }
  return findings;
}

}  // namespace pmad
