#include "assess/wiring.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <tuple>

namespace pmad {
namespace {

// Null unless discovery went through a cable at this port.
const Port* live_far_end(const Ports& ports, const Port& port) {
  const bool is_live = port.discovered && !port.is_down() && !port.is_unexplored() && port.has_cable();
  return is_live ? far_end_of(ports, port) : nullptr;
}

bool has_node(const Ports& ports, const PortRef& end) {
  const auto found = std::ranges::lower_bound(ports, end.whole_node(), {}, &Port::self);
  return found != ports.end() && found->self.node->guid == end.node->guid &&
         (found->discovered || found->is_up());
}

// A planned port whose cable leads elsewhere. Either end of such a cable could be the one to move.
struct WrongEnd {
  PortRef port;
  PortRef far;
  PortRef planned;
};

std::vector<WrongEnd> wrong_ends(const Moment& at) {
  std::vector<WrongEnd> wrong;
  for (const PortRef& port : at.suspects) {
    const SeenLink& status = at[port];
    const ExpectedCable* cable = at.plan.cable_at(port);
    if (cable == nullptr || !status.is_live() || !status.peer || status.peer->node->is_aggregation())
      continue;
    if (cable->other_than(port) != *status.peer && at[*status.peer].peer == port)
      wrong.push_back({port, *status.peer, cable->other_than(port)});
  }
  // Ends that should stay plugged in sort first. Such an end has a planned peer that is in the fabric, is on
  // a host, and needs its cable's other end moved only within one switch, in that order of importance.
  std::ranges::stable_sort(wrong, {}, [&](const WrongEnd& end) {
    return std::tuple(at[end.planned] == SeenLink{}, end.port.node->is_switch(),
                      end.planned.whole_node() != end.far.whole_node());
  });
  return wrong;
}

std::vector<Found> choose_moves(const Moment& at, const PortNames& name_of) {
  const std::vector<WrongEnd> wrong = wrong_ends(at);
  std::map<PortRef, const WrongEnd*> by_port;
  for (const WrongEnd& end : wrong) by_port[end.port] = &end;
  std::vector<Found> found;
  std::set<PortRef> reported;
  for (const WrongEnd& first : wrong) {
    // If another cable occupies the planned port, it is reported next, with that end as the one to move.
    for (const WrongEnd* end = &first; end != nullptr && !reported.contains(end->port);) {
      reported.insert({end->port, end->far});
      const PortRef belongs = at.named(end->planned);
      found.push_back({{.near = end->port, .far = end->far, .belongs = belongs},
                       {.kind = "miswired"_kind, .severity = Severity::fault, .detail = name_of(belongs)}});
      const auto in_the_way = by_port.find(end->planned);
      const auto next = in_the_way != by_port.end() ? by_port.find(in_the_way->second->far) : by_port.end();
      end = next != by_port.end() ? next->second : nullptr;
    }
  }
  return found;
}

}  // namespace

std::vector<Found> compare_with_plan(const Moment& at, const PortNames& name_of) {
  std::vector<Found> found = choose_moves(at, name_of);
  std::set<std::optional<PortRef>> explained;
  for (const Found& move : found) explained.insert(move.subject.belongs);
  for (const PortRef& port : at.suspects) {
    const SeenLink& status = at[port];
    const ExpectedCable* cable = at.plan.cable_at(port);
    if (cable == nullptr || !status.is_reached || status.state != LinkState::down || status.peer ||
        explained.contains(port))
      continue;
    explained.insert(cable->other_than(port));
    found.push_back(
        Found::on_cable(port, cable->other_than(port),
                        {.kind = "not_active"_kind, .severity = Severity::fault, .state = LinkState::down}));
  }
  return found;
}

std::vector<Found> unplanned_cables(const Ports& ports, const Expectations& plan) {
  std::set<Guid> planned_nodes;
  for (const ExpectedCable& cable : plan.cables())
    planned_nodes.insert({cable.ends[0].node->guid, cable.ends[1].node->guid});
  std::vector<Found> found;
  for (const Port& port : ports) {
    const Port* far = plan.cable_at(port.self) == nullptr ? live_far_end(ports, port) : nullptr;
    if (far == nullptr || far->self < port.self || plan.cable_at(far->self) != nullptr ||
        !(planned_nodes.contains(port.self.node->guid) || planned_nodes.contains(far->self.node->guid)))
      continue;
    const Port& near = far->self.node->is_switch() ? port : *far;
    found.push_back(
        Found::on_cable(near.self, near.peer, {.kind = "unplanned"_kind, .severity = Severity::note}));
  }
  return found;
}

std::vector<Found> compare_with_baseline(const Ports& ports, const Ports& baseline,
                                         const PortNames& name_of) {
  std::vector<Found> found;
  std::set<PortRef> reported;
  for (const bool of_switches : {false, true}) {
    for (const Port& port : ports) {
      const Port* far = port.self.node->is_switch() == of_switches ? live_far_end(ports, port) : nullptr;
      const Port* old = far != nullptr ? find_port(baseline, port.self) : nullptr;
      if (old == nullptr || !old->peer || old->peer == far->self) continue;
      const bool is_new = find_port(baseline, far->self) == nullptr;
      const bool was_replaced = is_new && !has_node(ports, *old->peer) && old->peer->port == far->self.port;
      // A host's cable is reported from the host's end, and a replaced host does not count as moved.
      if (was_replaced || (of_switches && !far->self.node->is_switch()) || !reported.insert(port.self).second)
        continue;
      reported.insert(far->self);
      found.push_back(
          Found::on_cable(port.self, port.peer,
                          {.kind = "moved"_kind, .severity = Severity::note, .detail = name_of(*old->peer)}));
    }
  }
  return found;
}

}  // namespace pmad
