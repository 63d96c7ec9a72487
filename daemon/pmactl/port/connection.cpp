#include "port/connection.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <thread>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "client/remote_details.hpp"
#include "counters/change.hpp"
#include "model/directory.hpp"
#include "os/fd.hpp"
#include "subnet/discovery.hpp"

namespace pmad {

Connection::Connection(const TargetOptions& chosen, uint32_t window)
    : Origin(chosen), Sender(*this, [&] { return open_ud_transport(port, window); }) {
  read_keys();
}

Address Connection::target_address() { return rails().front().qp1; }

bool Connection::target_is_host() { return !rails().empty() && is_host_; }

void Connection::require_one_port() {
  if (options.needs_look_up()) find_named_rails(true);
}

std::vector<Connection::Rail>& Connection::rails() {
  if (rails_.empty() && options.needs_look_up()) find_named_rails(false);
  if (!rails_.empty()) return rails_;

  Target target = local.lid;
  if (!options.target.empty()) {
    target = parse_target(options.target, options.target_is_guid);
  } else if (const std::vector<Address> own = own_addresses(local); local.is_roce && !own.empty()) {
    target = own.front().path.grh.peer;
  }
  Address address = requester.run(router.address_of(target, options.route));
  if (const Guid guid = address.path.grh.peer.guid(); guid != Guid{}) {
    guids_[address.path.lid] = guid;
  } else if (const auto learned = keys().pm.entries.empty() ? std::nullopt : guid_at(address.path.lid)) {
    address = router.address_of(address.path.lid, *learned, options.route);
  }
  if (address.path.has_grh && address.path.grh.peer.is_ipv4() && transport->name() == "umad") {
    fail("over IPv4 the kernel gives a umad client no replies: use an IPv6 address, or run with CAP_NET_RAW");
  }
  rails_.push_back({address});
  return rails_;
}

void Connection::find_named_rails(bool only_one) {
  const std::string& name = options.target;
  if (local.is_roce) fail("{} is a RoCE port, so the target must be an IP address or a GID", local.name);
  Ports ports = discover(smp());
  name_nodes(ports, node_names);
  warn_of_silence(ports);
  NamedPorts named = Directory(ports, local.lmc).find(name, options.port);
  if (only_one) require_one_node(named.ports, name);
  is_host_ = named.is_host;
  if (only_one || !is_host_) named.ports.resize(1);

  for (const Port* rail : named.ports) {
    if (!is_unicast(rail->lid)) continue;
    const Node& node = *rail->self.node;
    rails_.push_back({router.address_of(rail->lid, rail->self.guid, options.route), node.name});
    guids_[rail->lid] = rail->self.guid;
    if (node.route) smp_routes_[rail->lid] = *node.route;
  }
  if (rails_.empty()) fail("\"{}\" has no LID", name);
}

RemoteAgent Connection::find_agent(AgentChoice choice, bool may_leave_port, bool waits_for_pmad) {
  const AgentOptions wanted{choice, may_leave_port, options.qp, waits_for_pmad};
  const bool takes_any = !waits_for_pmad || choice == AgentChoice::standard;
  std::optional<RemoteAgent> best;
  std::exception_ptr first_failure;
  std::vector<Rail>& all = rails();
  for (auto rail = all.begin(); rail != all.end(); ++rail) {
    try {
      const RemoteAgent agent = find_agent_at(rail->qp1, wanted);
      if (best && !agent.is_pmad()) continue;
      best.emplace(agent);
      std::rotate(all.begin(), rail, rail + 1);
      if (takes_any || agent.is_pmad()) break;
    } catch (const std::runtime_error&) {
      if (!first_failure) first_failure = std::current_exception();
    }
  }
  if (!best) std::rethrow_exception(first_failure);
  return *best;
}

RemoteAgent Connection::find_agent_at(Address qp1, const AgentOptions& wanted) {
  const auto locate = [&] {
    RemoteAgent agent(router, qp1, wanted);
    requester.run(agent.locate());
    return agent;
  };
  const auto try_locate = [&]() -> std::optional<RemoteAgent> {
    try {
      return locate();
    } catch (const NoAnswer&) {
      return std::nullopt;
    }
  };
  try {
    return locate();
  } catch (const NoAnswer&) {
    if (auto agent = add_grh(qp1) ? try_locate() : std::nullopt) return *agent;
    // Some agents answer only QP1, and bnxt_re can garble a higher QP number.
    if (auto agent = !qp1.path.grh.peer.is_ipv4() && fall_back_to_umad() ? try_locate() : std::nullopt)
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

// The port is not asked directly, because it answers only with its M_Key, which is looked up by GUID.
std::optional<Guid> Connection::guid_at(Lid lid) {
  const auto [entry, is_new] = guids_.try_emplace(lid);
  std::optional<Guid>& guid = entry->second;
  if (!is_new) return guid;
  try {
    return guid = requester.run(router.node_at(lid)).port_guid;
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): discovery needs no manager
  }
  try {
    for (const Port& found : discover(smp())) {
      if (!is_unicast(found.lid) || !router.is_same_port({.lid = found.lid}, {.lid = lid})) continue;
      // A switch has one LID whatever the LMC, so an exact match beats a near one.
      if (found.lid == lid || (!guid && !found.self.node->is_switch())) guid = found.self.guid;
    }
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): the port may need no key
  }
  return guid;
}

SmpRoute Connection::keyed_route(Lid lid) {
  MKeys& m_keys = smp().keys();
  if (const auto guid = m_keys.differ_by_port() ? guid_at(lid) : std::nullopt) m_keys.learn(lid, *guid);
  return lid;
}

NodeInfo Connection::node_of(const RemoteAgent& agent) {
  const Lid lid = agent.qp1().path.lid;
  if (local.is_roce) fail("{} is a RoCE port, and reaches no switch", local.name);
  try {
    const auto known = smp_routes_.find(lid);
    const auto found = known != smp_routes_.end() ? known->second : std::nullopt;
    const SmpRoute route = found ? *found : keyed_route(lid);
    if (const auto node = smp().run(smp().node_info(route))) return *node;
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): the manager needs no QP0
  }
  return requester.run(router.node_at(lid));
}

// An XDR node need not answer SMPs that are routed by LID, and then discovery finds a directed route to it.
std::optional<SmpRoute> Connection::smp_route_to(Lid lid) {
  const auto [entry, is_new] = smp_routes_.try_emplace(lid);
  std::optional<SmpRoute>& route = entry->second;
  if (!is_new) return route;
  if (smp().run(smp().node_info(keyed_route(lid)))) return route = lid;
  for (const Port& found : discover(smp())) {
    const auto& directed = found.self.node->route;
    if (found.lid == lid && directed) route = *directed;
  }
  return route;
}

Details Connection::read_details(RemoteAgent& agent, uint8_t port_select, const PortReading& reading) {
  if (agent.is_pmad() || port_select == kAllPorts) return {};
  std::vector layouts{DetailLayout::rcv_errors, DetailLayout::xmit_discards};
  try {
    const bool worth_smps = announces_fec(agent.capabilities()) || error_count(reading.readings()) > 0;
    const auto route = worth_smps && !local.is_roce ? smp_route_to(agent.address().path.lid) : std::nullopt;
    const auto fec =
        route ? smp().run(find_fec_layout(smp(), *route, port_select, agent.capabilities())) : std::nullopt;
    if (fec) layouts.push_back(*fec);
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): without QP0 the layout stays unknown
  }
  return requester.run(pmad::read_details(agent, port_select, layouts));
}

const std::string& Connection::node_name_of(const RemoteAgent& agent) {
  std::optional<std::string>& known = rails().front().node_name;
  if (known) return *known;
  std::string& name = known.emplace();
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

}  // namespace pmad
