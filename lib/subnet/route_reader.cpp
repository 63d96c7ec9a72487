#include "subnet/route_reader.hpp"

#include <algorithm>

#include "client/lanes.hpp"
#include "mad/forwarding.hpp"

namespace pmad {
namespace {

using BlocksOfSwitch = std::function<std::vector<uint16_t>(size_t switch_index)>;

// Returns whether an entry differs from the one that was known.
Task<bool> read_table(SmpClient& smp, SmpRoute route, std::vector<uint16_t> blocks, ForwardingTable& table) {
  const auto switch_info = co_await smp.get(route, SmpAttribute::switch_info);
  if (!switch_info) co_return false;
  const size_t routed_lids = raw(decode_linear_fdb_top(*switch_info)) + size_t{1};

  bool differs = false;
  for (const uint16_t number : blocks) {
    RouteBlock ports;
    ports.fill(kNoRoute);
    if (const size_t first = number * kLidsPerBlock; first < routed_lids) {
      const auto data = co_await smp.get(route, SmpAttribute::linear_forwarding_table, number);
      if (!data) break;
      std::copy_n(data->begin(), std::min(kLidsPerBlock, routed_lids - first), ports.begin());
    }
    const RouteBlock* known = table.block(number);
    differs |= known != nullptr && *known != ports;
    table.set(number, ports);
  }
  co_return differs;
}

bool read_tables(SmpClient& smp, const Ports& ports, const BlocksOfSwitch& blocks, Routes& routes) {
  std::vector<std::pair<Guid, DirectedRoute>> switches;
  for (const Port& port : ports) {
    const Node& node = *port.self.node;
    const bool is_listed = !switches.empty() && switches.back().first == node.guid;
    if (node.is_switch() && port.discovered && node.route && !is_listed)
      switches.emplace_back(node.guid, *node.route);
  }
  bool differs = false;
  smp.run(in_lanes(switches.size(), SmpClient::kLanes, [&](size_t index) -> Task<> {
    auto reading =
        read_table(smp, switches[index].second, blocks(index), routes.tables[switches[index].first]);
    const bool has_changed = co_await reading;
    differs |= has_changed;
  }));
  return differs;
}

}  // namespace

std::optional<SubnetSettings> read_subnet_settings(SmpClient& smp) {
  const SmpRoute here = DirectedRoute();
  const auto port_info = smp.run(smp.get(here, SmpAttribute::port_info));
  if (!port_info) return std::nullopt;
  return SubnetSettings{decode_manager_lid(*port_info), decode_lmc(*port_info)};
}

bool read_route_blocks(SmpClient& smp, const Ports& ports, const std::vector<uint16_t>& blocks,
                       Routes& routes) {
  return read_tables(smp, ports, [&](size_t) { return blocks; }, routes);
}

void RouteWatch::update(SmpClient& smp, const Ports& ports, uint8_t lmc) {
  decltype(links_) links;
  for (const Port& port : ports) {
    if (port.link && port.peer) links.emplace_back(port.self, *port.peer, port.lid, port.link->state);
  }
  const bool has_changed = links != links_ || lmc != routes_.lmc;
  links_ = std::move(links);
  routes_.lmc = lmc;
  ++round_;

  PortList all;
  for (const Port& port : ports) all.push_back(&port);
  const std::vector<uint16_t> blocks = routes_.blocks_for(all);
  // Each switch is asked for different blocks, so a change to one block of all tables shows in the next
  // round.
  const auto share = [&](size_t switch_index) {
    std::vector<uint16_t> part;
    const size_t step = std::min(kRoundsForAll, std::max<size_t>(blocks.size(), 1));
    for (size_t index = (switch_index + round_) % step; index < blocks.size(); index += step)
      part.push_back(blocks[index]);
    return part;
  };
  if (has_changed || read_tables(smp, ports, share, routes_)) read_route_blocks(smp, ports, blocks, routes_);
}

}  // namespace pmad
