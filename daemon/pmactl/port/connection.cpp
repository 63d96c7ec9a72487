#include "port/connection.hpp"

#include <nlohmann/json.hpp>
#include <thread>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "client/remote_details.hpp"
#include "os/fd.hpp"
#include "sweep/discovery.hpp"
#include "topology/named_ports.hpp"

namespace pmad {

Connection::Connection(const Options& chosen, uint32_t window)
    : Origin(chosen), Sender(*this, [&] { return open_ud_transport(port, window); }) {}

Address Connection::target_address() {
  if (target_) return *target_;
  Address address;
  if (options.target.empty()) {
    const std::vector<Address> own = own_addresses(local);
    const Target self = local.is_roce && !own.empty() ? Target(own.front().path.grh.peer) : Target(local.lid);
    address = requester.run(router.address_of(self, options.route));
  } else if (!options.target_is_guid && is_node_name(options.target)) {
    address = address_of_name(options.target);
  } else {
    address =
        requester.run(router.address_of(parse_target(options.target, options.target_is_guid), options.route));
  }
  if (address.path.has_grh && address.path.grh.peer.is_ipv4() && transport->name() == "umad") {
    fail("over IPv4 the kernel gives a umad client no replies: use an IPv6 address, or run with CAP_NET_RAW");
  }
  return target_.emplace(address);
}

Address Connection::address_of_name(const std::string& name) {
  if (local.is_roce) fail("{} is a RoCE port, so the target must be an IP address or a GID", local.name);
  const Ports ports = discover(smp(), {});
  const NamedPorts named = find_named(ports, node_names, name, options.port);
  if (named.ports.empty())
    fail("\"{}\" is not a LID, a GID, an IP address or the name of a node on this subnet", name);
  require_one_node(named, name);
  const FabricPort* found = named.ports.front();
  if (!is_unicast(found->lid)) fail("\"{}\" has no LID", name);
  const auto mapped = node_names.find(found->self.node->guid);
  node_name_ = mapped != node_names.end() ? mapped->second : found->self.node->name;
  return router.address_of(found->lid, found->self.guid, options.route);
}

RemoteAgent Connection::find_agent(AgentChoice choice, bool may_leave_port) {
  const auto locate = [&](const Address& qp1) {
    RemoteAgent agent(router, qp1, {choice, may_leave_port, options.named_qp()});
    requester.run(agent.locate());
    return agent;
  };
  const auto try_locate = [&](const Address& qp1) -> std::optional<RemoteAgent> {
    try {
      return locate(qp1);
    } catch (const NoAnswer&) {
      return std::nullopt;
    }
  };
  Address qp1 = target_address();
  try {
    return locate(qp1);
  } catch (const NoAnswer&) {
    if (auto agent = add_grh(qp1) ? try_locate(qp1) : std::nullopt) return *agent;
    // Some agents answer only QP1, and bnxt_re can garble a higher QP number.
    if (auto agent = !qp1.path.grh.peer.is_ipv4() && fall_back_to_umad() ? try_locate(qp1) : std::nullopt)
      return *agent;
    throw;
  }
}

// A port that requires a GRH is silent to a request by LID alone.
bool Connection::add_grh(Address& address) {
  if (!address.path.grh.peer.is_zero()) return false;
  try {
    const NodeInfo node = requester.run(router.node_at(address.path.lid));
    address = router.address_of(address.path.lid, node.port_guid, options.route);
    return true;
  } catch (const std::runtime_error&) {
    return false;
  }
}

NodeInfo Connection::node_of(const RemoteAgent& agent) {
  const Lid lid = agent.qp1().path.lid;
  if (local.is_roce) fail("{} is a RoCE port, and reaches no switch", local.name);
  try {
    if (const auto node = smp().run(smp().node_info(lid))) return *node;
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): the manager needs no QP0
  }
  return requester.run(router.node_at(lid));
}

Details Connection::read_details(RemoteAgent& agent, uint8_t port_select, const PortReading& reading) {
  if (agent.is_pmad() || port_select == kAllPorts) return {};
  std::optional<DetailLayout> fec;
  try {
    const bool worth_smps = announces_fec(agent.capabilities()) || error_count(reading.readings()) > 0;
    if (worth_smps && !local.is_roce) {
      fec = smp().run(find_fec_layout(smp(), agent.address().path.lid, port_select, agent.capabilities()));
    }
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): without QP0 the layout stays unknown
  }
  return requester.run(pmad::read_details(agent, port_select, fec));
}

const std::string& Connection::node_name_of(const RemoteAgent& agent) {
  if (node_name_) return *node_name_;
  std::string& name = node_name_.emplace();
  if (node_names.empty() || local.is_roce) return name;
  try {
    const auto named = node_names.find(node_of(agent).node_guid);
    if (named != node_names.end()) name = named->second;
  } catch (const std::runtime_error& error) {
    fmt::print(stderr, "pmactl: the node is not named: {}\n", error.what());
  }
  return name;
}

std::string Connection::title_of(const RemoteAgent& agent) {
  const std::string& name = node_name_of(agent);
  return fmt::format(
      "{}{}{}", port_name(agent.qp1().path), name.empty() ? "" : " (" + printable(name) + ")",
      agent.port_select() == 0 && !options.port ? "" : fmt::format(" port {}", agent.port_select()));
}

std::string describe(const RemoteAgent& agent) {
  const auto& status = agent.status();
  return fmt::format(
      "answered by {} at {}{}{}", agent.is_pmad() ? "pmad" : "a standard agent", to_string(agent.address()),
      agent.is_on_another_port() ? ", which is another port" : "",
      status ? printable(fmt::format(", for {}/{} of {}", status->device, status->port, status->host)) : "");
}

Json Connection::identify(const RemoteAgent& agent) {
  const Address& at = agent.address();
  Json json{{"target", options.target.empty() ? port.name() : options.target},
            {"port", agent.port_select()},
            {"agent", agent.is_pmad() ? "pmad" : "other"},
            {"lid", local.is_roce ? Json() : Json(raw(at.path.lid))},
            {"gid", at.path.has_grh ? Json(to_string(at.path.grh.peer)) : Json()},
            {"qp", raw(at.qpn)},
            {"another_port", agent.is_on_another_port()},
            {"transport", transport->name()}};
  if (const std::string& name = node_name_of(agent); !name.empty()) json["node"] = name;
  return json;
}

void repeat(const Options& options, Time due, const std::function<void()>& round) {
  for (uint64_t done = 0; done < options.count.value_or(UINT64_MAX); ++done) {
    std::this_thread::sleep_until(due);
    round();
    checked(std::fflush(stdout), "cannot write the output");
    due = std::max(due + interval_of(options), Clock::now());
  }
}

}  // namespace pmad
