#include "port/connection.hpp"

#include <nlohmann/json.hpp>
#include <random>
#include <thread>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "os/fd.hpp"

namespace pmad {
namespace {

constexpr size_t kMaxNodeNameMapSize = size_t{64} << 20;

NodeNames load_node_names(const std::string& file) {
  return file.empty() ? NodeNames{} : parse_node_names(read_file(file, kMaxNodeNameMapSize), file);
}

// An IP address can only mean RoCE, which libibumad never picks by itself.
PortId port_for(const Options& options) {
  const auto gid = Gid::parse(options.target);
  if (options.device.empty() && gid) {
    const bool has_infiniband_form = !gid->is_ipv4() && gid->prefix() >> 56 == 0xfe;
    for (const std::string& name : has_infiniband_form ? std::vector<std::string>() : list_devices()) {
      const DeviceInfo device = describe_device(name);
      for (const PortInfo& port : device.ports) {
        if (device.has_qp1 && port.is_roce && read_local_port(port.id).is_active) return port.id;
      }
    }
  }
  return choose_port(options.device, options.device_port);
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
      router(requester, local) {}

Address Connection::target_address() {
  const Address address =
      requester.run(router.address_of(parse_target(options.target, options.target_is_guid), options.route));
  if (address.path.has_grh && address.path.grh.peer.is_ipv4() && transport->name() == "umad") {
    fail("over IPv4 the kernel gives a umad client no replies: use an IPv6 address, or run with CAP_NET_RAW");
  }
  return address;
}

RemoteAgent Connection::find_agent(bool may_leave_port) {
  RemoteAgent agent(router, target_address(), {options.agent, may_leave_port});
  requester.run(agent.locate());
  return agent;
}

std::string Connection::node_name_of(const RemoteAgent& agent) {
  if (node_names.empty() || local.is_roce) return {};
  try {
    const auto named = node_names.find(requester.run(router.node_guid_of(agent.qp1().path.lid)));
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
  return fmt::format("answered by {} at {}{}", agent.is_pmad() ? "pmad" : "a standard agent",
                     to_string(agent.address()), agent.is_on_another_port() ? ", which is another port" : "");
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

void repeat(const Options& options, Time due, const std::function<void()>& round) {
  for (uint64_t done = 0; done < options.count.value_or(UINT64_MAX); ++done) {
    std::this_thread::sleep_until(due);
    round();
    checked(std::fflush(stdout), "cannot write the output");
    due = std::max(due + interval_of(options), Clock::now());
  }
}

}  // namespace pmad
