#include "subnet/subnet_reader.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "client/lanes.hpp"
#include "counters/change.hpp"
#include "judge/measures.hpp"
#include "subnet/discovery.hpp"
#include "subnet/port_details.hpp"
#include "subnet/reachable.hpp"
#include "subnet/verdicts.hpp"

namespace pmad {
namespace {

bool has_errors(const Port& port) { return error_count(port.counters.readings()) > 0; }

// Only link errors above their limit are held against the bits received.
bool needs_received_data(const Port& port) {
  const auto is_above_limit = [&](const Measure& rule) {
    if (rule.measure_class != MeasureClass::link_error) return false;
    const auto counter = find_counter(rule.name);
    return (counter ? port.counters[*counter] : uncorrectable_blocks(port.details)) > rule.per_hour;
  };
  return !port.counters.present[kRcvData] && (has_errors(port) || !port.details.empty()) &&
         std::ranges::any_of(kMeasures, is_above_limit);
}

void disown(const AgentPorts& ports, const std::string& reason) {
  for (Port* port : ports) {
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
    const Port& port = *agents[index].front();
    const Node& node = *port.self.node;
    if (!node.route) co_return;
    const SmpRoute route = *node.route;
    const uint8_t holder_of_lid = node.is_switch() ? 0 : port.self.port;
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
    const Port& port = *agents[index].front();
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
  for (Port& port : ports) {
    if (const auto listed = levels.find(port.lid); listed != levels.end()) {
      port.sl = listed->second;
    } else if (const Port* old = find_port(known, port.self)) {
      port.sl = old->sl;
    }
  }
}

// False if a LID changed hands meanwhile.
bool attempt(const SubnetReader& reader, const Ports& known, FabricSnapshot& round) {
  round = {.through_pmad = reader.options.goes_through_pmad()};
  try {
    round.ports = discover(reader.smp(), known);
  } catch (const std::runtime_error& error) {
    if (known.empty()) throw;
    round.why_not_discovered = error.what();
  }
  Router& router = reader.router();
  add_unreached(round.ports, known, "");
  rule_out_unreachable(round.ports);

  const bool manager_is_reachable = may_be_reachable(round.ports, router.local().sm_lid);
  confirm_by_manager(router, by_agent(round.ports, [](const Port& port) { return !port.discovered; }),
                     manager_is_reachable);
  if (reader.service_levels)
    set_service_levels(round.ports, manager_is_reachable ? reader.service_levels() : ServiceLevels(), known);

  round.local_lid = router.local().lid;
  round.routes.lmc = router.local().lmc;
  round.began = router.requester().now();
  read_counters(router, by_agent(round.ports), reader.options);
  round.took = router.requester().now() - round.began;

  // If only errors are shown, a port without errors need not have its LID checked again.
  const bool shows_all = (reader.options.wanted & kTrafficGroup).any() || reader.options.ask_for_verdict;
  const auto shown = by_agent(
      round.ports, [&](const Port& port) { return port.discovered && (shows_all || has_errors(port)); });
  return shown.empty() || confirm_by_node(reader.smp(), shown);
}

}  // namespace

FabricSnapshot SubnetReader::read(const Ports& known) const {
  FabricSnapshot round;
  if (!attempt(*this, known, round)) attempt(*this, known, round);

  round.verdicts = read_verdicts(router(), by_agent(round.ports), options);
  share_out_verdicts(round.ports, round.verdicts);
  read_port_details(router(), round.why_not_discovered.empty() ? &smp() : nullptr, round.ports, options);
  if (!options.wanted[kRcvData])
    read_received_data(router(), by_agent(round.ports, needs_received_data), options);
  return round;
}

}  // namespace pmad
