#include "weeks/simulated_subnet.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <memory>

#include "subnet/reachable.hpp"

namespace weeks {
namespace {

using namespace pmad;

// A node's GUID ends with a byte each for its machine, its adapter's number and its generation.
constexpr uint64_t kFirstGuid = 0xb859'9f03'0000'0000;
constexpr uint64_t kPortGuidBit = uint64_t{1} << 28;

Lid lid_of(const Layout& layout, CableEnd end) {
  size_t lid = 1;
  for (size_t machine = 0; machine < end.machine; ++machine)
    lid += layout.machines[machine].is_switch ? 1 : layout.machines[machine].cables.size();
  return static_cast<Lid>(layout.machines[end.machine].is_switch ? lid : lid + end.port);
}

}  // namespace

WallTime wall_time(double time) { return kWeekBegins + Millis(std::llround(time * 1000)); }
double week_time(WallTime time) { return to_seconds(time - kWeekBegins); }

// It follows each link that is up, by directed route.
class SimulatedSubnet::Discovery {
 public:
  explicit Discovery(SimulatedSubnet& subnet)
      : subnet_(subnet), devices_(subnet.devices_), layout_(subnet.layout_) {}

  Ports run() {
    queue_.push_back({0, 0});
    for (arrive(0, 0); !queue_.empty(); queue_.pop_front()) explore(queue_.front()[0], queue_.front()[1]);
    Ports ports;
    for (auto& [place, port] : ports_) ports.push_back(std::move(port));
    sort_ports(ports);
    return ports;
  }

 private:
  using Place = std::array<size_t, 2>;  // a cable and one of its ends

  LinkInfo link_at(size_t cable) const {
    if (!devices_.is_up(cable)) return {PortState::down};
    const bool is_slow = layout_.cables[cable].is_edr || devices_.links[cable].causes_slow > 0;
    return {devices_.is_active(cable) ? PortState::active : PortState::init,
            LinkRate{4, is_slow ? Speed::edr : Speed::hdr}};
  }

  Port& arrive(size_t cable, size_t end) {
    if (ports_.contains({cable, end})) return ports_.at({cable, end});
    const CableEnd at = layout_.cables[cable].ends.at(end);
    const Machine& machine = layout_.machines[at.machine];
    const DevicePort& device = devices_.links[cable].ports.at(end);
    auto node = std::make_shared<Node>(Node{.guid = Guid{kFirstGuid + (at.machine << 16)},
                                            .name = fmt::format("MF0;{}:MQM8700/U1", machine.name),
                                            .role = Role::switch_,
                                            .device_id = 0xd2f0,
                                            .vendor_id = kMellanox,
                                            .route = DirectedRoute(at.machine == 0 ? 0 : 1, 1)});
    if (!machine.is_switch) {
      node->guid = Guid{raw(node->guid) + (at.port * uint64_t{256}) + device.generation};
      node->name = device.is_named ? layout_.node_name(at) : "MT4123 ConnectX6   Mellanox Technologies";
      node->role = Role::adapter;
      node->device_id = 0x101b;
      return ports_[{cable, end}] = {.self = {node, 1, Guid{raw(node->guid) | kPortGuidBit}},
                                     .link = link_at(cable),
                                     .lid = lid_of(layout_, at),
                                     .discovered = true};
    }
    for (uint8_t number = 1; const size_t own : machine.cables) {
      const Place place{own, layout_.cables[own].ends[0].machine == at.machine ? 0U : 1U};
      ports_[place] = {.self = {node, number++, node->guid}, .lid = lid_of(layout_, at), .discovered = true};
      queue_.push_back(place);
    }
    return ports_.at({cable, end});
  }

  // A switch that has lost all of its links since it was found answers no more.
  void explore(size_t cable, size_t end) {
    subnet_.pass_time();
    Port& port = ports_.at({cable, end});
    const Machine& machine = layout_.machines[layout_.cables[cable].ends.at(end).machine];
    const bool answers = std::ranges::any_of(machine.cables, [&](size_t own) { return devices_.is_up(own); });
    if (!port.link && answers && !subnet_.is_lost()) port.link = link_at(cable);
    if (!port.link) port.unexplored = Unexplored::no_port_info;
    if (!port.is_up() || port.peer) return;
    if (subnet_.is_lost()) {
      port.unexplored = Unexplored::silent_peer;
      return;
    }
    Port& far = arrive(cable, 1 - end);
    port.peer = far.self;
    far.peer = port.self;
    far.unexplored = Unexplored::no;
    if (!far.link && port.link && port.link->state == PortState::active) far.link = port.link;
  }

  SimulatedSubnet& subnet_;
  Devices& devices_;
  const Layout& layout_;
  std::map<Place, Port> ports_;
  std::deque<Place> queue_;
};

Instant SimulatedSubnet::now() {
  return {Time(wall_time(devices_.now()) - kWeekBegins + 24h),
          wall_time(devices_.now() + devices_.clock_error)};
}

// By the time alone, so that the same packets are lost when other events are left out.
bool SimulatedSubnet::is_lost() {
  if (devices_.packet_loss <= 0) return false;
  pass_time();
  return Dice(static_cast<uint64_t>(std::llround(devices_.now() * 100))).chance(devices_.packet_loss);
}

size_t SimulatedSubnet::machine_with(Guid node_guid) { return (raw(node_guid) >> 16) & 0xff; }

size_t SimulatedSubnet::cable_at(Guid node_guid, uint8_t port) const {
  const Machine& machine = layout_.machines.at(machine_with(node_guid));
  return machine.cables.at(machine.is_switch ? port - 1 : (raw(node_guid) >> 8) & 0xff);
}

size_t SimulatedSubnet::end_of(const PortRef& port) const {
  const Guid guid = port.node->guid;
  return layout_.cables[cable_at(guid, port.port)].ends[0].machine == machine_with(guid) ? 0 : 1;
}

void SimulatedSubnet::read_counters(Port& port) {
  pass_time();
  const Node& node = *port.self.node;
  const size_t cable = cable_at(node.guid, port.self.port);
  const size_t end = end_of(port.self);
  const auto is_active = [&](size_t one) { return devices_.is_active(one); };
  const bool is_same_adapter = (raw(node.guid) & 0xff) == devices_.links[cable].ports.at(end).generation;
  const bool answers = node.is_switch()
                           ? std::ranges::any_of(layout_.machines[machine_with(node.guid)].cables, is_active)
                           : is_active(cable) && is_same_adapter;
  if (!answers || is_lost()) {
    if (answers) unread[cable].push_back(devices_.now());
    port.error = "no answer";
    return;
  }
  const Counts counts = devices_.read(cable, end);
  PortReading& reading = port.counters = {.present = kAllCounters, .read_at = now().time};
  for (const auto& [count, counter] : {std::pair(kSymbols, kSymbolErrors),
                                       {kReceiveErrors, kRcvErrors},
                                       {kDowns, kLinkDowns},
                                       {kDiscards, kXmitDiscards}})
    reading.set(counter, counts[count], devices_.maximum_of(count));
  reading.values[kXmitData] = reading.values[kRcvData] = devices_.words_of(cable, end);
  if (counts[kDiscards] == 0) return;
  static const std::array kCauses{find_detail("PortInactiveDiscards"), find_detail("PortNeighborMTUDiscards"),
                                  find_detail("PortSwLifetimeLimitDiscards"),
                                  find_detail("PortSwHOQLifetimeLimitDiscards")};
  port.details = {{kCauses[0], counts[kInactiveDiscards]},
                  {kCauses[1]},
                  {kCauses[2]},
                  {kCauses[3], counts[kAgedDiscards]}};
}

// The steps are those of SubnetReader.
FabricSnapshot SimulatedSubnet::read(const Ports& known) {
  FabricSnapshot snapshot{.ports = Discovery(*this).run(), .local_lid = Lid{1}};
  snapshot.subnet = "default";
  add_unreached(snapshot.ports, known, "");
  rule_out_unreachable(snapshot.ports);
  snapshot.began = now().time;
  for (Port& port : snapshot.ports) {
    if (port.error.empty()) read_counters(port);
  }
  snapshot.took = now().time - snapshot.began;
  return snapshot;
}

// A leaf spreads its targets over the uplinks that are up, and each reroute spreads them anew.
uint8_t SimulatedSubnet::exit_towards(size_t machine, size_t target_cable) const {
  const Cable& target = layout_.cables[target_cable];
  const std::vector<size_t>& cables = layout_.machines[machine].cables;
  std::vector<uint8_t> uplinks;
  for (uint8_t number = 1; const size_t cable : cables) {
    const std::array<CableEnd, 2>& ends = layout_.cables[cable].ends;
    if (cable == target_cable || ends[0].machine == target.ends[1].machine) return number;
    if (ends[0].machine == machine && devices_.is_up(cable)) uplinks.push_back(number);
    ++number;
  }
  const uint64_t spread = ((target_cable + 1) * (devices_.reroutes.size() + 1) * 0x9e37'79b9'7f4a'7c15) >> 40;
  return uplinks.empty() ? kNoRoute : uplinks[spread % uplinks.size()];
}

void SimulatedSubnet::read_routes(FabricSnapshot& snapshot, const PortList& /*targets*/) {
  snapshot.manager = Lid{1};
  for (const Port& port : snapshot.ports) {
    const Node& node = *port.self.node;
    if (!port.discovered || !node.is_switch() || port.self.port != 1) continue;
    RouteBlock block;
    block.fill(kNoRoute);
    for (size_t cable = 0; cable < layout_.cables.size(); ++cable) {
      if (!layout_.is_uplink(cable))
        block.at(raw(lid_of(layout_, layout_.cables[cable].ends[0]))) =
            exit_towards(machine_with(node.guid), cable);
    }
    routes_.tables[node.guid].set(0, block);
  }
  snapshot.routes = routes_;
}

void SimulatedSubnet::read_phy(const std::vector<Port*>& ports, PhyDepth depth) {
  for (Port* port : ports) {
    auto reading = std::make_shared<PhyReading>(PhyReading{.is_ticket = depth == PhyDepth::ticket});
    if (layout_.gives_down_reasons && port->error.empty()) {
      const size_t cable = cable_at(port->self.node->guid, port->self.port);
      const Link& link = devices_.links[cable];
      if (link.causes_unplugged == 0)
        reading->cable = {.is_plugged = true, .serial = fmt::format("MT{:03}R{}", cable, link.repairs)};
      reading->last_down = {.reason = raw(link.ports.at(end_of(port->self)).last_down)};
    } else {
      reading->unavailable = "the device does not answer";
    }
    port->phy = std::move(reading);
  }
}

}  // namespace weeks
