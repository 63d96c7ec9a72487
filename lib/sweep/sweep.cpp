#include "sweep/sweep.hpp"

#include <algorithm>

#include "client/lanes.hpp"
#include "client/remote_details.hpp"
#include "counters/change.hpp"
#include "health/rules.hpp"
#include "sweep/discovery.hpp"
#include "sweep/verdicts.hpp"

namespace pmad {
namespace {

bool has_errors(const FabricPort& port) { return error_count(port.counters.readings()) > 0; }

// Only link errors above their limit are held against the bits received.
bool needs_received_data(const FabricPort& port) {
  const auto is_above_limit = [&](const CountRule& rule) {
    if (rule.count_class != CountClass::link_error) return false;
    const auto counter = find_counter(rule.counter);
    return (counter ? port.counters[*counter] : uncorrectable_blocks(port.details)) > rule.per_hour;
  };
  return !port.counters.present[kRcvData] && (has_errors(port) || !port.details.empty()) &&
         std::ranges::any_of(kCountRules, is_above_limit);
}

// Details come from the standard agent. Where pmad was read instead, the port's own word must do.
Capabilities capabilities_of(const FabricPort& port) {
  return port.pmad ? Capabilities{kRsFecCounters} : port.capabilities;
}

void disown(const AgentPorts& ports, const std::string& reason) {
  for (FabricPort* port : ports) {
    port->error = reason;
    port->counters = {};
    port->pmad.reset();
  }
}

// False if another port has taken the LID.
bool check_owner(const AgentPorts& ports, const NodeInfo& owner) {
  const FabricPort& port = *ports.front();
  const bool same =
      owner.node_guid == port.self.node->guid && (owner.is_switch || owner.arrival_port == port.self.port);
  if (!same) disown(ports, fmt::format("its LID {} now belongs to {}", port.lid, owner.port_guid));
  return same;
}

// Discovery saw these LIDs a moment ago, so silence is no reason to doubt them.
bool confirm_by_node(SmpClient& smp, const std::vector<AgentPorts>& agents) {
  bool all_same = true;
  smp.run(in_lanes(agents.size(), SmpClient::kLanes, [&](size_t index) -> Task<> {
    const SmpRoute route = agents[index].front()->lid;
    const auto owner = co_await smp.node_info(route);
    if (owner) all_same &= check_owner(agents[index], *owner);
  }));
  return all_same;
}

// These LIDs are from a cache or an earlier round.
void confirm_by_manager(Router& router, const std::vector<AgentPorts>& agents) {
  router.requester().run(in_lanes(agents.size(), Requester::kMaxInFlight, [&](size_t index) -> Task<> {
    try {
      const NodeInfo owner = co_await router.node_at(agents[index].front()->lid);
      check_owner(agents[index], owner);
    } catch (const std::runtime_error& error) {
      disown(agents[index], fmt::format("discovery did not reach it, and {}", error.what()));
    }
  }));
}

FecLayouts find_fec_layouts(SmpClient& smp, const std::vector<AgentPorts>& agents) {
  FecLayouts layouts;
  smp.run(in_lanes(agents.size(), SmpClient::kLanes, [&](size_t index) -> Task<> {
    for (const FabricPort* port : agents[index]) {
      if (!port->discovered || port->self.port == 0) continue;
      const auto layout = co_await find_fec_layout(smp, port->lid, port->self.port, capabilities_of(*port));
      if (layout) layouts[port->key()] = *layout;
    }
  }));
  return layouts;
}

// False if a LID changed hands meanwhile.
bool attempt(const Sweeper& sweeper, const Ports& known, Round& round) {
  round = {};
  try {
    round.ports = discover(sweeper.smp(), sweeper.names, known);
  } catch (const std::runtime_error& error) {
    if (known.empty()) throw;
    round.why_not_discovered = error.what();
  }
  Router& router = sweeper.router();
  remember_cables(round.ports, known);
  add_unreached(round.ports, known);

  round.began = router.requester().now();
  read_counters(router, by_agent(round.ports), sweeper.plan);
  round.took = router.requester().now() - round.began;

  confirm_by_manager(router, by_agent(round.ports, [](const FabricPort& port) { return !port.discovered; }));
  // Where only errors are shown, a port without any blames nobody.
  const bool shows_all = (sweeper.plan.wanted & kTrafficGroup).any() || sweeper.plan.ask_for_verdict;
  const auto shown = by_agent(round.ports, [&](const FabricPort& port) {
    return port.discovered && (shows_all || has_errors(port));
  });
  return shown.empty() || confirm_by_node(sweeper.smp(), shown);
}

}  // namespace

size_t Round::missing() const {
  return std::ranges::count_if(ports, [](const FabricPort& port) { return !port.error.empty(); });
}

size_t Round::unexplored() const {
  return std::ranges::count_if(ports, [](const FabricPort& port) { return !port.unexplored.empty(); });
}

size_t Round::without_pmad() const {
  return std::ranges::count_if(ports, [](const FabricPort& port) {
    return port.error.empty() && !port.self.node->is_switch && !port.pmad;
  });
}

void finish_round(Round& round, const Ports& known) {
  for (FabricPort& port : round.ports) {
    const FabricPort* old = find_port(known, port.key());
    if (old != nullptr && port.continues(*old)) note_falls(old->counters, port.counters);
  }
  share_out_verdicts(round.ports, round.verdicts);
}

Round Sweeper::sweep(const Ports& known) const {
  Round round;
  if (!attempt(*this, known, round)) attempt(*this, known, round);

  round.verdicts = read_verdicts(router(), by_agent(round.ports), plan);
  finish_round(round, known);

  const auto suspects = by_agent(round.ports, [&](const FabricPort& port) {
    return has_errors(port) || (plan.fec_everywhere && port.is_up() && announces_fec(capabilities_of(port)));
  });
  const FecLayouts layouts =
      round.why_not_discovered.empty() ? find_fec_layouts(smp(), suspects) : FecLayouts();
  read_details(router(), suspects, layouts, plan.route);
  if (!plan.wanted[kRcvData]) read_received_data(router(), by_agent(round.ports, needs_received_data), plan);
  return round;
}

}  // namespace pmad
