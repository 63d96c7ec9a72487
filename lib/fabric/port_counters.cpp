#include "fabric/port_counters.hpp"

#include "base/fail.hpp"
#include "client/lanes.hpp"
#include "client/remote_details.hpp"

namespace pmad {
namespace {

constexpr size_t kPortsWorthASum = 3;

// What to do at each agent.
struct Pass {
  Router& router;
  RouteChoices route;
  std::function<Task<>(RemoteAgent&, FabricPort&)> at_port;
  std::function<void(FabricPort&, const std::string& reason)> failed = [](auto&, auto&) {};
  CounterSet to_rule_out;
  bool may_leave_port = true;
  size_t ports_at_once = 1;

  Task<> visit(const AgentPorts& ports) const {
    const FabricPort& first = *ports.front();
    RemoteAgent agent(router, router.address_of(first.lid, first.self.guid, route),
                      {AgentChoice::as_stock, may_leave_port});
    std::string lost;  // a dead node costs one timeout, not one for each port
    try {
      if (!is_unicast(first.lid)) fail("it has no LID");
      co_await agent.locate();
      if (to_rule_out.any() && ports.size() >= kPortsWorthASum) co_await agent.rule_out_errors(to_rule_out);
    } catch (const std::runtime_error& error) {
      lost = error.what();
    }
    const std::function<Task<>(size_t)> job = [&](size_t index) {
      return visit_port(agent, *ports[index], lost);
    };
    auto visiting = in_lanes(ports.size(), ports_at_once, job);
    co_await visiting;
  }

  Task<> visit_port(RemoteAgent& agent, FabricPort& port, std::string& lost) const {
    if (!lost.empty()) co_return failed(port, lost);
    try {
      auto working = at_port(agent, port);
      co_await working;
    } catch (const NoAnswer& silence) {
      lost = silence.what();
      failed(port, lost);
    } catch (const std::runtime_error& error) {
      failed(port, error.what());
    }
  }

  void run(const std::vector<AgentPorts>& agents) const {
    router.requester().run(
        in_lanes(agents.size(), Requester::kMaxInFlight, [&](size_t index) { return visit(agents[index]); }));
  }
};

bool any_port(const FabricPort& /*port*/) { return true; }

}  // namespace

std::vector<AgentPorts> by_agent(Ports& ports, const std::function<bool(const FabricPort&)>& chosen) {
  std::vector<AgentPorts> agents;
  const FabricPort* last = nullptr;
  for (FabricPort& port : ports) {
    if (!port.error.empty() || !chosen(port)) continue;
    if (last == nullptr || last->lid != port.lid || last->self.guid != port.self.guid) agents.emplace_back();
    agents.back().push_back(&port);
    last = &port;
  }
  return agents;
}

void read_counters(Router& router, Ports& ports, const SweepPlan& plan) {
  size_t finished = 0;
  const auto read = [&](RemoteAgent& agent, FabricPort& port) -> Task<> {
    port.counters = co_await agent.read(port.self.port, plan.wanted);
    port.capabilities = agent.capabilities();
    plan.progress(++finished, ports.size());
  };
  const auto failed = [&](FabricPort& port, const std::string& reason) {
    port.error = reason;
    plan.progress(++finished, ports.size());
  };
  // Each port has up to two requests in flight, and a switch's management processor is small.
  const Pass pass{router, plan.route, read, failed, plan.wanted, true, 2};
  pass.run(by_agent(ports, any_port));
}

void read_details(Router& router, const std::vector<AgentPorts>& agents, const FecLayouts& layouts,
                  const RouteChoices& route) {
  const auto read = [&](RemoteAgent& agent, FabricPort& port) -> Task<> {
    const auto layout = layouts.find(port.key());
    const auto fec = layout == layouts.end() ? std::nullopt : std::optional(layout->second);
    port.details = co_await read_details(agent, port.self.port, fec);
  };
  Pass{router, route, read}.run(agents);
}

std::vector<std::string> clear_errors(Router& router, Ports& ports, const RouteChoices& route) {
  std::vector<std::string> failures;
  const auto clear = [](RemoteAgent& agent, FabricPort& port) -> Task<> {
    const PortReading after = co_await agent.reset(port.self.port, kErrorsAndWait);
    for (const auto& counter : kCounters) {
      if (!kErrorsAndWait[counter.id]) continue;
      port.counters.values[counter.id] = after.values[counter.id];
      port.counters.saturated[counter.id] = after.saturated[counter.id];
    }
    co_await clear_details(agent, port.self.port, port.details);
  };
  const auto failed = [&](const FabricPort& port, const std::string& reason) {
    failures.push_back(fmt::format("{} port {}: {}", port.self.node->name, port.self.port, reason));
  };
  Pass{.router = router, .route = route, .at_port = clear, .failed = failed, .may_leave_port = false}.run(
      by_agent(ports, any_port));
  return failures;
}

}  // namespace pmad
