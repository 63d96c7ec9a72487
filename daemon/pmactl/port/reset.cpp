#include <nlohmann/json.hpp>

#include "base/fail.hpp"
#include "client/remote_details.hpp"
#include "port/connection.hpp"
#include "port/port_commands.hpp"
#include "port/port_reader.hpp"

namespace pmad {
namespace {

PortReading reset_port(const ResetOptions& options, Connection& connection, RemoteAgent& agent,
                       std::optional<uint8_t> port) {
  Requester& requester = connection.requester;
  const PortReading before = requester.run(agent.read(port));
  const Details details = connection.read_details(agent, agent.port_select(), before);
  const PortReading after =
      requester.run(agent.reset(port, options.clear_errors ? kErrorsAndWait : kAllCounters));
  requester.run(clear_details(agent, agent.port_select(), details));
  return after;
}

// One by one, since not every switch takes a Set for all its ports, and none for their details.
int reset_all_ports(const ResetOptions& options, Connection& connection, RemoteAgent& agent) {
  const NodeInfo node = connection.node_of(agent);
  if (!node.is_switch) fail("{} is no switch: name one port, or none", port_name(agent.qp1().path));
  try {
    reset_port(options, connection, agent, 0);
  } catch (const Refused&) {  // NOLINT(bugprone-empty-catch): only an enhanced port 0 has counters
  }
  for (unsigned port = 1; port <= node.port_count; ++port)
    reset_port(options, connection, agent, static_cast<uint8_t>(port));
  return node.port_count;
}

// Text is printed at once, so that it tells what was done even if the next agent fails.
Json reset_through(const ResetOptions& options, Connection& connection, RemoteAgent& agent) {
  const std::string_view what = options.clear_errors ? "the errors of " : "";
  if (options.all_ports) {
    const int count = reset_all_ports(options, connection, agent);
    if (!options.json)
      fmt::print("reset {}all {} ports of {}, {}\n", what, count, port_name(agent.qp1().path),
                 describe(agent));
    Json json = connection.identify(agent);
    json["port"] = kAllPorts;
    return json;
  }
  const PortReading after = reset_port(options, connection, agent, options.port);
  if (!options.json) fmt::print("reset {}{}, {}\n", what, connection.title_of(agent), describe(agent));
  Json json = connection.identify(agent);
  add_reading(json, after, agent.status());
  return json;
}

bool is_on_switch(Connection& connection, const RemoteAgent& agent) {
  try {
    return connection.node_of(agent).is_switch;
  } catch (const std::runtime_error&) {
    return false;
  }
}

// A switch never runs pmad, so it is safe to reset its counters when it does not answer discovery.
RemoteAgent agent_to_reset(const ResetOptions& options, Connection& connection) {
  RemoteAgent agent = connection.find_agent(options.agent, options.follow);
  if (options.agent == AgentChoice::prefer_pmad && agent.met_silence() && is_on_switch(connection, agent))
    return connection.find_agent(AgentChoice::standard, options.follow);
  return agent;
}

}  // namespace

int reset_command(const ResetOptions& options) {
  Connection connection(options);
  connection.require_one_port();
  // pmad first: it samples before a reset, so its totals lose nothing when the adapter is cleared.
  RemoteAgent agent = agent_to_reset(options, connection);
  Json json = reset_through(options, connection, agent);
  if (options.both_agents && agent.is_pmad()) {
    RemoteAgent standard = connection.find_agent(AgentChoice::standard, options.follow);
    if (!standard.is_pmad()) json["standard"] = reset_through(options, connection, standard);
  }
  if (options.json) fmt::print("{}\n", to_text(json, 2));
  return 0;
}

}  // namespace pmad
