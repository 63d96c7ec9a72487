#include <netdb.h>

#include <algorithm>
#include <atomic>
#include <random>
#include <thread>

#include "base/fail.hpp"
#include "fabric/sources.hpp"
#include "os/owned.hpp"
#include "port/site_files.hpp"
#include "site/host_list.hpp"
#include "subnet/verdicts.hpp"
#include "sysfs/host_links.hpp"
#include "transport/ip_route.hpp"
#include "transport/transports.hpp"

namespace pmad {
namespace {

constexpr size_t kNameLookupsAtOnce = 32;

Port look_up(const std::string& entry, const std::optional<Gid>& given) {
  if (given) return {.self = listed_port(entry, given)};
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

Ports look_up_all(const HostEntries& hosts) {
  const std::vector<HostEntries::value_type> entries(hosts.begin(), hosts.end());
  Ports ports(entries.size());
  std::atomic<size_t> next = 0;
  std::vector<std::jthread> threads(std::min(entries.size(), kNameLookupsAtOnce));
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (size_t index = next++; index < entries.size(); index = next++)
        ports[index] = look_up(entries[index].first, entries[index].second);
    });
  }
  threads.clear();
  sort_ports(ports);
  return ports;
}

class RoceHosts : public Source {
 public:
  RoceHosts(const SweepOptions& options, ReadingOptions reading, Inquiry inquiry)
      : name_(fs::path(options.hosts).filename()),
        options_(options),
        reading_(std::move(reading)),
        inquiry_(std::move(inquiry)),
        wants_findings_(options.check),
        timeout_(with_defaults({options}, load_ibdiag_conf(options.ibdiag_conf)).timeout()),
        entries_(parse_host_list(read_file(options.hosts, kMaxHostFileSize), options.hosts)) {}

  Instant now() override { return read_clocks(); }

  FabricSnapshot read(const Ports& /*known*/) override {
    FabricSnapshot round{.ports = look_up_all(entries_),
                         .subnet = name_,
                         .began = Clock::now(),
                         .through_pmad = reading_.goes_through_pmad()};
    through_each_local_port(round.ports, [&](Router& router, const std::vector<AgentPorts>& agents) {
      read_counters(router, agents, reading_);
    });
    round.took = Clock::now() - round.began;
    return round;
  }

  void ask_hosts(FabricSnapshot& round, const ListedHosts* followed) override {
    ReadingOptions asking = reading_;
    asking.ask_for_verdict = [&](RemoteAgent& agent, const Port& port) {
      return ask_host(agent, inquiry_for(port, followed));
    };
    through_each_local_port(round.ports, [&](Router& router, const std::vector<AgentPorts>& agents) {
      round.verdicts.merge(read_verdicts(router, agents, asking));
    });
    if (!wants_findings_ && followed == nullptr) round.verdicts.clear();
    share_out_verdicts(round.ports, round.verdicts);
    keep_rails_once(round.ports);
  }

  std::vector<std::string> clear_errors(Ports& ports) override {
    std::vector<std::string> failures;
    through_each_local_port(ports, [&](Router& router, const std::vector<AgentPorts>& agents) {
      std::ranges::move(pmad::clear_errors(router, agents, reading_), std::back_inserter(failures));
    });
    return failures;
  }

 private:
  Inquiry inquiry_for(const Port& port, const ListedHosts* followed) const {
    Inquiry inquiry = inquiry_;
    if (followed != nullptr) {
      inquiry.since = start_of_next_verdict(port.self, *followed);
    } else if (!wants_findings_) {
      inquiry.since = 0ms;
    }
    return inquiry;
  }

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

  const std::string name_;
  const SendOptions options_;
  const ReadingOptions reading_;
  const Inquiry inquiry_;
  const bool wants_findings_;
  const Duration timeout_;
  const HostEntries entries_;
};

}  // namespace

std::unique_ptr<Source> open_host_list(const SweepOptions& options, ReadingOptions reading, Inquiry inquiry) {
  return std::make_unique<RoceHosts>(options, std::move(reading), std::move(inquiry));
}

}  // namespace pmad
