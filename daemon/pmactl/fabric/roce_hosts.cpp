#include <netdb.h>

#include <algorithm>
#include <atomic>
#include <random>
#include <thread>

#include "base/fail.hpp"
#include "fabric/fabrics.hpp"
#include "os/owned.hpp"
#include "port/site_files.hpp"
#include "topology/host_list.hpp"
#include "transport/ip_route.hpp"
#include "transport/transports.hpp"

namespace pmad {
namespace {

constexpr size_t kNameLookupsAtOnce = 32;

FabricPort look_up(const std::string& entry) {
  if (const auto literal = Gid::parse(entry)) return {.self = listed_port(entry, literal)};
  const addrinfo wanted{.ai_flags = AI_ADDRCONFIG, .ai_socktype = SOCK_DGRAM};
  addrinfo* first = nullptr;
  int error = getaddrinfo(entry.c_str(), nullptr, &wanted, &first);
  const Owned<addrinfo, freeaddrinfo> found(first);
  std::array<char, NI_MAXHOST> text{};
  if (error == 0)
    error =
        getnameinfo(found->ai_addr, found->ai_addrlen, text.data(), text.size(), nullptr, 0, NI_NUMERICHOST);
  const auto address = Gid::parse(text.data());
  if (address) return {.self = listed_port(entry, address)};
  return {.self = listed_port(entry, {}),
          .error = fmt::format("it has no address: {}", gai_strerror(error == 0 ? EAI_NONAME : error))};
}

Ports look_up_all(const std::vector<std::string>& entries) {
  Ports ports(entries.size());
  std::atomic<size_t> next = 0;
  std::vector<std::jthread> threads(std::min(entries.size(), kNameLookupsAtOnce));
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (size_t index = next++; index < entries.size(); index = next++)
        ports[index] = look_up(entries[index]);
    });
  }
  threads.clear();
  sort_ports(ports);
  return ports;
}

class RoceHosts : public Fabric {
 public:
  explicit RoceHosts(const Options& options)
      : options_(options),
        timeout_(with_defaults(options, load_ibdiag_conf(options.ibdiag_conf)).timeout_ms * 1ms),
        entries_(parse_host_list(read_file(options.hosts, kMaxHostFileSize), options.hosts)) {}

  Round sweep(const Ports& known, const SweepPlan& plan) override {
    Round round{.ports = look_up_all(entries_), .began = Clock::now()};
    through_each_local_port(round.ports, [&](Router& router, const std::vector<AgentPorts>& agents) {
      read_counters(router, agents, plan);
      round.took = Clock::now() - round.began;
      round.verdicts.merge(read_verdicts(router, agents, plan));
    });
    finish_round(round, known);
    return round;
  }

  std::vector<std::string> clear_errors(Ports& ports, const SweepPlan& plan) override {
    std::vector<std::string> failures;
    through_each_local_port(ports, [&](Router& router, const std::vector<AgentPorts>& agents) {
      std::ranges::move(pmad::clear_errors(router, agents, plan), std::back_inserter(failures));
    });
    return failures;
  }

 private:
  std::map<PortId, std::vector<AgentPorts>> by_local_port(Ports& ports) const {
    const RoceRoutes routes;
    const auto named = options_.device.empty()
                           ? std::nullopt
                           : std::optional(choose_port(options_.device, options_.device_port));
    std::map<PortId, std::vector<AgentPorts>> groups;
    for (AgentPorts& agent : by_agent(ports)) {
      const auto port =
          named ? named : routes.port_towards(agent.front()->self.node->address.value_or(Gid{}));
      if (!port) fail("--hosts needs an active RoCE port, and this host has none");
      groups[*port].push_back(std::move(agent));
    }
    return groups;
  }

  // Opened anew each time, since an address handle keeps its neighbour's MAC.
  void through_each_local_port(
      Ports& ports, const std::function<void(Router&, const std::vector<AgentPorts>&)>& work) const {
    for (const auto& [port, agents] : by_local_port(ports)) {
      const LocalPort local = read_local_port(port);
      if (!local.is_roce) fail("--hosts is for RoCE, and {} is an InfiniBand port", port.name());
      // umad finds one neighbour at a time, and gets no replies over IPv4.
      const auto transport = options_.transport == TransportChoice::umad
                                 ? open_umad_transport(port)
                                 : open_ud_transport(port, Requester::kMaxInFlight);
      Requester requester(*transport, timeout_, std::random_device()());
      Router router(requester, local);
      work(router, agents);
    }
  }

  const Options& options_;
  const Duration timeout_;
  const std::vector<std::string> entries_;
};

}  // namespace

std::unique_ptr<Fabric> open_host_list(const Options& options) {
  return std::make_unique<RoceHosts>(options);
}

}  // namespace pmad
