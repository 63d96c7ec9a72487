#include "subnet/setup_reader.hpp"

#include <algorithm>
#include <memory>
#include <optional>
#include <set>
#include <utility>

#include "audit/credit_loops.hpp"
#include "client/lanes.hpp"
#include "mad/subnet_admin.hpp"

namespace pmad {
namespace {

constexpr int kQuestionsForAMaster = 3;

using OpenPorts = std::vector<Port*>;

OpenPorts discovered_where(Ports& ports, const std::function<bool(const Port&)>& is_wanted) {
  OpenPorts wanted;
  for (Port& port : ports) {
    if (port.discovered && port.self.node->route && is_wanted(port)) wanted.push_back(&port);
  }
  return wanted;
}

// An adapter answers for the port by which it is reached, and its node's route may lead to another.
SmpRoute route_to(const Port& port) {
  DirectedRoute route = port.self.node->route.value_or(DirectedRoute());
  if (port.self.node->is_switch() || !port.peer) return route;
  const Node& leaf = *port.peer->node;
  if (!leaf.is_switch() || !leaf.route) return route;
  DirectedRoute through_switch = *leaf.route;
  // The local port is the one that leads to the first switch.
  if (route.empty() && through_switch == DirectedRoute{port.self.port}) return route;
  through_switch.push_back(port.peer->port);
  return through_switch;
}

uint8_t switch_port_number(const Port& port) { return port.self.node->is_switch() ? port.self.port : 0; }

void for_each_port(SmpClient& smp, const OpenPorts& ports, const std::function<Task<>(Port&)>& read) {
  smp.run(in_lanes(ports.size(), SmpClient::kLanes, [&](size_t index) { return read(*ports[index]); }));
}

// Discovery skips the far end's PortInfo if a link runs at its best rate, so it is read here.
void read_missing_settings(SmpClient& smp, OpenPorts ports) {
  std::erase_if(ports, [](const Port* port) { return port->settings.has_value(); });
  for_each_port(smp, ports, [&](Port& port) -> Task<> {
    const SmpRoute route = route_to(port);
    const auto port_info = co_await smp.get(route, SmpAttribute::port_info, port.self.port);
    if (port_info) port.settings = decode_port_settings(*port_info);
  });
}

Task<std::optional<std::vector<uint16_t>>> read_pkeys(SmpClient& smp, const Port& port) {
  const SmpRoute route = route_to(port);
  const size_t slots = std::max<size_t>(port.self.node->pkey_slots, 1);
  std::vector<uint16_t> pkeys;
  for (size_t block = 0; block * kPKeysPerBlock < slots; ++block) {
    const auto data =
        co_await smp.get(route, SmpAttribute::pkey_table, pkey_modifier(switch_port_number(port), block));
    if (!data) co_return std::nullopt;
    add_pkeys(*data, slots - (block * kPKeysPerBlock), pkeys);
  }
  std::ranges::sort(pkeys);
  co_return pkeys;
}

Task<> read_vl_mapping(SmpClient& smp, Port& port, uint8_t in_port) {
  const SmpRoute route = route_to(port);
  const auto table = co_await smp.get(route, SmpAttribute::sl_to_vl_table,
                                      sl_to_vl_modifier(in_port, switch_port_number(port)));
  if (table) port.setup_to_change().vl_mappings.push_back({in_port, decode_sl_to_vl(*table)});
}

// Runs `ask` for each index, unless a whole window of them gets no answer at first.
void ask_while_answered(Requester& requester, size_t count, const std::function<Task<bool>(size_t)>& ask) {
  bool is_answered = false;
  const auto ask_some = [&](size_t first, size_t end) {
    requester.run(in_lanes(end - first, Requester::kWindow, [&](size_t index) -> Task<> {
      auto question = ask(first + index);
      const bool has_answer = co_await question;
      is_answered |= has_answer;
    }));
  };
  const size_t trials = std::min(count, Requester::kWindow);
  ask_some(0, trials);
  if (is_answered) ask_some(trials, count);
}

}  // namespace

void read_managers(SmpClient& smp, Ports& ports) {
  const OpenPorts managers =
      discovered_where(ports, [](const Port& port) { return port.manager.has_value(); });
  const auto is_master = [](const Port* port) {
    return port->manager.value_or(ManagerInfo{}).state == ManagerInfo::State::master;
  };
  for (int asked = 0; asked < kQuestionsForAMaster && std::ranges::count_if(managers, is_master) != 1;
       ++asked) {
    for_each_port(smp, managers, [&](Port& port) -> Task<> {
      const SmpRoute route = route_to(port);
      const auto info = co_await smp.get(route, SmpAttribute::sm_info);
      port.manager = info ? decode_manager_info(*info) : ManagerInfo{};
    });
  }
}

void PKeyWatch::update(SmpClient& smp, Ports& ports) {
  const auto is_on_a_hosts_link = [](const Port& port) {
    return port.is_active() && port.peer &&
           (port.self.node->role == Role::adapter || port.peer->node->role == Role::adapter);
  };
  OpenPorts watched = discovered_where(ports, is_on_a_hosts_link);
  read_missing_settings(smp, watched);
  std::erase_if(watched, [](const Port* port) {
    return port->self.node->is_switch() && !port->settings.value_or(PortSettings{}).enforces_pkeys;
  });

  decltype(pkeys_) now;
  OpenPorts due;
  OpenPorts rest;
  for (size_t place = ++round_; Port* port : watched) {
    const auto known = pkeys_.find(port->self);
    if (known != pkeys_.end()) now.insert(now.end(), *known);
    (known == pkeys_.end() || place++ % kRoundsForAll == 0 ? due : rest).push_back(port);
  }
  bool has_changed = false;
  const auto read = [&](Port& port) -> Task<> {
    auto reading = read_pkeys(smp, port);
    const auto pkeys = co_await reading;
    if (!pkeys) co_return;
    has_changed |= now.contains(port.self) && now[port.self] != *pkeys;
    now[port.self] = *pkeys;
  };
  for_each_port(smp, due, read);
  if (has_changed) for_each_port(smp, rest, read);
  pkeys_ = std::move(now);
  for (Port* port : watched) {
    const auto known = pkeys_.find(port->self);
    if (known == pkeys_.end()) continue;
    PortSetup& setup = port->setup_to_change();
    setup.has_pkeys = true;
    setup.pkeys = known->second;
  }
}

void read_link_settings(SmpClient& smp, Ports& ports) {
  const OpenPorts ends = discovered_where(
      ports, [](const Port& port) { return port.is_active() && port.peer && port.has_cable(); });
  read_missing_settings(smp, ends);
  // Any other port of the same switch that has a link.
  const auto in_port_for = [&](size_t index) -> uint8_t {
    for (const size_t other : {index + 1, index - 1}) {
      if (other < ends.size() && ends[other]->self.node == ends[index]->self.node)
        return switch_port_number(*ends[other]);
    }
    return 0;
  };
  smp.run(in_lanes(ends.size(), SmpClient::kLanes,
                   [&](size_t index) { return read_vl_mapping(smp, *ends[index], in_port_for(index)); }));
}

bool drops_an_sl(const Ports& ports) {
  return std::ranges::any_of(ports,
                             [](const Port& port) { return port.setup && port.setup->dropped_sls() != 0; });
}

void read_suspect_paths(SmpClient& smp, Router& router, FabricSnapshot& snapshot) {
  const std::vector<SuspectPath> paths = suspect_paths(snapshot);
  std::map<const Port*, std::map<Lid, uint8_t>> levels;
  std::set<std::pair<const Port*, uint8_t>> hops;
  ask_while_answered(router.requester(), paths.size(), [&](size_t index) -> Task<bool> {
    const SuspectPath& path = paths[index];
    auto question = router.service_level_between(path.from->lid, path.to);
    const std::optional<uint8_t> sl = co_await question;
    if (!sl) co_return false;
    levels[path.from][path.to] = *sl;
    for (const auto& [in_port, exit] : path.hops) hops.emplace(exit, in_port);
    co_return true;
  });
  for (const auto& [from, by_lid] : levels) {
    PortSetup& setup = const_cast<Port*>(from)->setup_to_change();
    for (const auto& [lid, sl] : by_lid) {
      setup.path_levels.push_back({lid, sl});
      snapshot.sls_in_use |= static_cast<uint16_t>(1U << sl);
    }
  }
  const std::vector wanted(hops.begin(), hops.end());
  smp.run(in_lanes(wanted.size(), SmpClient::kLanes, [&](size_t index) {
    return read_vl_mapping(smp, *const_cast<Port*>(wanted[index].first), wanted[index].second);
  }));
}

// ibsim hands the request to a subnet manager on that port, and its library crashes the manager with it.
void read_firmware(Router& router, RouteChoices route, const std::function<uint64_t(Guid)>& vs_key_of,
                   Ports& ports) {
  std::set<Guid> taken;
  for (const Port& port : ports) {
    if (port.manager) taken.insert(port.self.node->guid);
  }
  const OpenPorts devices = discovered_where(ports, [&](const Port& port) {
    const Node& node = *port.self.node;
    return node.vendor_id == kMellanox && !node.is_aggregation() && port.is_active() &&
           is_unicast(port.lid) && taken.insert(node.guid).second;
  });
  ask_while_answered(router.requester(), devices.size(), [&](size_t index) -> Task<bool> {
    Port& port = *devices[index];
    Exchange exchange(router.requester(),
                      phy_request(PhyQuestion::general_info, 0, vs_key_of(port.self.guid)),
                      router.address_of(port.lid, port.self.guid, route));
    const std::optional<Mad> reply = co_await exchange;
    if (reply && status_of(*reply) == Status::ok) port.setup_to_change().firmware = decode_firmware(*reply);
    co_return reply.has_value();
  });
}

}  // namespace pmad
