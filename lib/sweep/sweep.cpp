#include "sweep/sweep.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "client/lanes.hpp"
#include "counters/change.hpp"
#include "health/rules.hpp"
#include "sweep/discovery.hpp"
#include "sweep/port_details.hpp"
#include "sweep/reachable.hpp"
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

void disown(const AgentPorts& ports, const std::string& reason) {
  for (FabricPort* port : ports) {
    port->error = reason;
    port->counters = {};
    port->pmad.reset();
  }
}

// Each port is asked for its LID again, by directed route. False if one has another now. Discovery saw these
// LIDs a moment ago, so silence is no reason to doubt them.
bool confirm_by_node(SmpClient& smp, const std::vector<AgentPorts>& agents) {
  bool all_same = true;
  smp.run(in_lanes(agents.size(), SmpClient::kLanes, [&](size_t index) -> Task<> {
    const FabricPort& port = *agents[index].front();
    const Node& node = *port.self.node;
    if (!node.route) co_return;
    const SmpRoute route = *node.route;
    const uint8_t holder_of_lid = node.is_switch ? 0 : port.self.port;
    const auto port_info = co_await smp.get(route, SmpAttribute::port_info, holder_of_lid);
    if (!port_info || decode_base_lid(*port_info) == port.lid) co_return;
    all_same = false;
    disown(agents[index],
           fmt::format("its LID changed from {} to {}", port.lid, decode_base_lid(*port_info)));
  }));
  return all_same;
}

// These LIDs are from a cache or an earlier round, and may be another port's now or have no route.
void confirm_by_manager(Router& router, const std::vector<AgentPorts>& agents, bool manager_is_reachable) {
  router.requester().run(in_lanes(agents.size(), Requester::kMaxInFlight, [&](size_t index) -> Task<> {
    const FabricPort& port = *agents[index].front();
    try {
      if (!is_unicast(port.lid)) fail("it has no LID");
      if (!manager_is_reachable) fail("no active link leads to the subnet manager");
      const NodeInfo owner = co_await router.node_at(port.lid);
      if (owner.node_guid != port.self.node->guid ||
          (!owner.is_switch && owner.arrival_port != port.self.port))
        fail("its LID {} now belongs to {}", port.lid, owner.port_guid);
    } catch (const std::runtime_error& error) {
      disown(agents[index], fmt::format("discovery did not reach it, and {}", error.what()));
    }
  }));
}

// A port that the subnet administrator does not list keeps the SL that it had, which at first is 0.
void set_service_levels(Ports& ports, const ServiceLevels& levels, const Ports& known) {
  for (FabricPort& port : ports) {
    if (const auto listed = levels.find(port.lid); listed != levels.end()) {
      port.sl = listed->second;
    } else if (const FabricPort* old = find_port(known, port.key())) {
      port.sl = old->sl;
    }
  }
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
  rule_out_unreachable(round.ports);

  const bool manager_is_reachable = may_be_reachable(round.ports, router.local().sm_lid);
  confirm_by_manager(router, by_agent(round.ports, [](const FabricPort& port) { return !port.discovered; }),
                     manager_is_reachable);
  if (sweeper.service_levels)
    set_service_levels(round.ports, manager_is_reachable ? sweeper.service_levels() : ServiceLevels(), known);

  round.began = router.requester().now();
  read_counters(router, by_agent(round.ports), sweeper.plan);
  round.took = router.requester().now() - round.began;

  // Where only errors are shown, it does not matter whose zeros were read.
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
  read_port_details(router(), round.why_not_discovered.empty() ? &smp() : nullptr, round.ports, plan);
  if (!plan.wanted[kRcvData]) read_received_data(router(), by_agent(round.ports, needs_received_data), plan);
  return round;
}

}  // namespace pmad
