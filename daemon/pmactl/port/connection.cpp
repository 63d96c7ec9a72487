#include "port/connection.hpp"

#include <nlohmann/json.hpp>
#include <random>
#include <thread>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "os/fd.hpp"
#include "transport/ip_route.hpp"

namespace pmad {
namespace {

constexpr size_t kMaxNodeNameMapSize = size_t{64} << 20;

NodeNames load_node_names(const std::string& file) {
  return file.empty() ? NodeNames{} : parse_node_names(read_file(file, kMaxNodeNameMapSize), file);
}

PortId port_for(const Options& options) {
  const auto gid = Gid::parse(options.target);
  const auto roce = options.device.empty() && gid ? roce_port_towards(*gid) : std::nullopt;
  return roce ? *roce : choose_port(options.device, options.device_port);
}

LocalPort read_active_port(const PortId& port) {
  LocalPort local = read_local_port(port);
  if (!local.is_active) {
    fail("{} is not active: check its cable and the subnet manager, or choose another port with -C and -P",
         port.name());
  }
  return local;
}

std::unique_ptr<Transport> open_chosen(TransportChoice choice, const PortId& port) {
  if (choice == TransportChoice::automatic) return open_transport(port);
  return choice == TransportChoice::ud ? open_ud_transport(port) : open_umad_transport(port);
}

}  // namespace

Connection::Connection(const Options& chosen)
    : options(chosen),
      node_names(load_node_names(options.node_name_map)),
      port(port_for(options)),
      local(read_active_port(port)),
      transport(open_chosen(options.transport, port)),
      requester(*transport, options.timeout_ms * 1ms, std::random_device()()),
      router(requester, local) {
  if (const auto gid = Gid::parse(options.target); gid && local.is_roce) keep_routed_source(local, *gid);
}

Address Connection::target_address() {
  const Address address =
      requester.run(router.address_of(parse_target(options.target, options.target_is_guid), options.route));
  if (address.path.has_grh && address.path.grh.peer.is_ipv4() && transport->name() == "umad") {
    fail("over IPv4 the kernel gives a umad client no replies: use an IPv6 address, or run with CAP_NET_RAW");
  }
  return address;
}

RemoteAgent Connection::find_agent(bool may_leave_port) {
  const auto locate = [&](const Address& qp1) {
    RemoteAgent agent(router, qp1, {options.agent, may_leave_port});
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

bool Connection::fall_back_to_umad() {
  if (options.transport != TransportChoice::automatic || transport->name() != "ud") return false;
  try {
    transport = open_umad_transport(port);
  } catch (const std::runtime_error&) {
    return false;
  }
  requester.use(*transport);
  return true;
}

std::string Connection::node_name_of(const RemoteAgent& agent) {
  if (node_names.empty() || local.is_roce) return {};
  try {
    const auto named = node_names.find(requester.run(router.node_at(agent.qp1().path.lid)).node_guid);
    return named == node_names.end() ? "" : named->second;
  } catch (const std::runtime_error& error) {
    fmt::print(stderr, "pmactl: the node is not named: {}\n", error.what());
    return {};
  }
}

std::string Connection::title_of(const RemoteAgent& agent) {
  const std::string name = node_name_of(agent);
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
  Json json{{"target", options.target},
            {"port", agent.port_select()},
            {"agent", agent.is_pmad() ? "pmad" : "other"},
            {"lid", local.is_roce ? Json() : Json(raw(at.path.lid))},
            {"gid", at.path.has_grh ? Json(to_string(at.path.grh.peer)) : Json()},
            {"qp", raw(at.qpn)},
            {"another_port", agent.is_on_another_port()},
            {"transport", transport->name()}};
  if (const std::string name = node_name_of(agent); !name.empty()) json["node"] = name;
  return json;
}

void add_reading(Json& json, const PortReading& reading, const std::optional<PortStatus>& status) {
  json["host"] = status ? Json(status->host) : Json();
  json["device"] = status ? Json(status->device) : Json();
  json["age_ms"] = status ? Json(status->age_ms) : Json();
  json["absent"] = names_of(~reading.present);
  json["unreadable"] = names_of(status ? status->unreadable : CounterSet());
  json["saturated"] = names_of(reading.saturated);
  json["counters"] = counters_json(reading.readings());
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
