#include "subnet/port_counters.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "client/remote_details.hpp"
#include "model/port_names.hpp"
#include "subnet/agent_pass.hpp"

namespace pmad {
namespace {

// A listed host has no port number, and its agent knows which one was addressed.
std::optional<uint8_t> select_of(const Port& port) {
  return port.self.node->is_listed() ? std::nullopt : std::optional(port.self.port);
}

std::shared_ptr<PmadFacts> facts_from(const RemoteAgent& agent) {
  if (!agent.is_pmad()) return nullptr;
  auto facts = std::make_shared<PmadFacts>();
  if (const auto& status = agent.status()) {
    *facts = {status->totals_id, printable(status->host),
              printable(fmt::format("{}/{}", status->device, status->port))};
  }
  return facts;
}

}  // namespace

std::vector<AgentPorts> by_agent(Ports& ports, const std::function<bool(const Port&)>& chosen) {
  std::vector<AgentPorts> agents;
  const Port* last = nullptr;
  for (Port& port : ports) {
    if (!port.error.empty() || (chosen && !chosen(port))) continue;
    if (last == nullptr || last->lid != port.lid || last->self.guid != port.self.guid ||
        port.self.node->is_listed())
      agents.emplace_back();
    agents.back().push_back(&port);
    last = &port;
  }
  return agents;
}

void read_counters(Router& router, const std::vector<AgentPorts>& agents, const ReadingOptions& options) {
  size_t finished = 0;
  size_t total = 0;
  for (const AgentPorts& ports : agents) total += ports.size();
  const auto read = [&](RemoteAgent& agent, Port& port) -> Task<> {
    port.counters = co_await agent.read(select_of(port), options.wanted);
    port.capabilities = agent.capabilities();
    port.pmad = facts_from(agent);
    options.progress(++finished, total);
  };
  const auto failed = [&](Port& port, const std::string& reason) {
    port.error = reason;
    port.agent_failed = true;
    options.progress(++finished, total);
  };
  // Each port has up to two requests in flight, and a switch's management processor is small.
  AgentPass{router, options.route, options.on_hosts, read, failed, options.wanted, 2}.run(agents);
}

HostVerdicts read_verdicts(Router& router, const std::vector<AgentPorts>& agents,
                           const ReadingOptions& options) {
  HostVerdicts verdicts;
  if (!options.ask_for_verdict) return verdicts;
  std::vector<AgentPorts> with_pmad;
  std::ranges::copy_if(agents, std::back_inserter(with_pmad),
                       [](const AgentPorts& ports) { return ports.front()->pmad != nullptr; });
  const auto ask = [&](RemoteAgent& agent, Port& port) -> Task<> {
    if (!agent.is_pmad()) fail("pmad no longer answers");
    auto question = options.ask_for_verdict(agent, port);
    auto answer = co_await question;
    if (!answer) co_return;
    verdicts[port.self] = std::move(answer->findings);
    if (!port.self.node->is_listed()) co_return;
    auto facts = std::make_shared<PmadFacts>(*port.pmad);
    facts->judged_until = answer->until;
    facts->rails = std::move(answer->rails);
    port.pmad = std::move(facts);
  };
  const auto failed = [&](const Port& port, const std::string& reason) {
    verdicts[port.self] = {
        {.kind = "error"_kind, .port = port.pmad->port, .detail = "no verdict: " + reason}};
  };
  AgentPass{router, options.route, options.on_hosts, ask, failed}.run(with_pmad);
  return verdicts;
}

void read_received_data(Router& router, const std::vector<AgentPorts>& agents,
                        const ReadingOptions& options) {
  const auto read = [](RemoteAgent& agent, Port& port) -> Task<> {
    const PortReading reading = co_await agent.read(select_of(port), CounterSet().set(kRcvData));
    port.counters.values[kRcvData] = reading.values[kRcvData];
    port.counters.present[kRcvData] = reading.present[kRcvData];
    port.counters.saturated[kRcvData] = reading.saturated[kRcvData];
  };
  AgentPass{router, options.route, options.on_hosts, read}.run(agents);
}

std::vector<std::string> clear_errors(Router& router, const std::vector<AgentPorts>& agents,
                                      const ReadingOptions& options) {
  std::vector<std::string> failures;
  const auto clear = [](RemoteAgent& agent, Port& port) -> Task<> {
    if (port.pmad) agent.expect_pmad();
    const PortReading after = co_await agent.reset(select_of(port), kErrorsAndWait);
    for (const auto& counter : kCounters) {
      if (!kErrorsAndWait[counter.id]) continue;
      port.counters.values[counter.id] = after.values[counter.id];
      port.counters.saturated[counter.id] = after.saturated[counter.id];
    }
    if (!agent.is_pmad()) co_await clear_details(agent, port.self.port, port.details);
  };
  const auto failed = [&](const Port& port, const std::string& reason) {
    failures.push_back(PortNames()(port.self) + ": " + reason);
  };
  AgentOptions staying = options.on_hosts;
  staying.may_leave_port = false;
  AgentPass{router, options.route, staying, clear, failed}.run(agents);
  return failures;
}

}  // namespace pmad
