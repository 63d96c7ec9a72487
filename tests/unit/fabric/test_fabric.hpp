// The one fabric of the unit tests. A test cables it by name, and the shipped Sweep reads it on an injected
// clock.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <regex>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "render/outputs.hpp"
#include "render/report_text.hpp"
#include "sweep/sweep.hpp"

namespace pmad {

// Names and GUIDs are as on real fabrics: leaf1 describes itself as "MF0;leaf1:MQM8700/U1", and an adapter's
// port has another GUID than its node. Every active port carries traffic.
class TestFabric : public Source {
 public:
  using End = std::pair<std::string, uint8_t>;
  static constexpr WallTime kMidnight{1'772'323'200s};  // 2026-03-01
  static constexpr uint8_t kSwitchPorts = 40;
  static constexpr uint64_t kWordsOfATerabyte = 250'000'000'000;
  static constexpr LinkInfo kActive{PortState::active, LinkRate{4, Speed::hdr}};

  static std::chrono::seconds utc(WallTime /*time*/) { return 0s; }

  explicit TestFabric(uint64_t first_guid = 0xb859'9f03'00a1'b200) : first_guid_(first_guid) {}

  // Adapter mlx5_R of gpuH is in port H + 1 of leafR. Ports 21 and 22 of each leaf lead to two spines.
  TestFabric& rails(uint8_t rails = 4, uint8_t hosts = 6) {
    for (uint8_t rail = 0; rail < rails; ++rail) {
      const std::string leaf = fmt::format("leaf{}", rail);
      for (uint8_t host = 0; host < hosts; ++host)
        cable({fmt::format("gpu{} mlx5_{}", host, rail), 1}, {leaf, host + 1});
      for (const int spine : {0, 1}) cable({leaf, 21 + spine}, {fmt::format("spine{}", spine), rail + 1});
    }
    return *this;
  }

  // Three leaves with hosts on ports 1 and 2, and spine1 and spine2 on ports 3 and 4. gpu1 and gpu2 are under
  // leaf1, and so on. The tables send everything through spine1.
  TestFabric& tree() {
    for (uint8_t leaf = 1; leaf <= 3; ++leaf) {
      for (uint8_t number = 1; number <= 2; ++number) {
        cable({fmt::format("gpu{} mlx5_0", (2 * leaf) + number - 2), 1},
              {fmt::format("leaf{}", leaf), number});
        cable({fmt::format("spine{}", number), leaf}, {fmt::format("leaf{}", leaf), number + 2});
      }
    }
    for (unsigned host = 1; host <= 6; ++host) {
      const std::string adapter = fmt::format("gpu{} mlx5_0", host);
      const auto own_leaf = static_cast<uint8_t>((host + 1) / 2);
      for (const char* spine : {"spine1", "spine2"}) route(spine, adapter, own_leaf);
      for (uint8_t leaf = 1; leaf <= 3; ++leaf)
        route(fmt::format("leaf{}", leaf), adapter,
              static_cast<uint8_t>(leaf == own_leaf ? 2 - (host % 2) : 3));
    }
    return *this;
  }

  // gpuN is in port N of one leaf.
  TestFabric& star(uint8_t hosts) {
    for (uint8_t host = 1; host <= hosts; ++host)
      cable({fmt::format("gpu{} mlx5_0", host), 1}, {"leaf", host});
    return *this;
  }

  // Cables that were in either port are pulled.
  TestFabric& cable(const End& a, const End& b) {
    for (const End& end : {a, b}) {
      unplug(end.first, end.second);
      port(end.first, end.second).link = kActive;
    }
    cables_[a] = b;
    cables_[b] = a;
    return *this;
  }

  // Without a port, all of the node's cables.
  TestFabric& unplug(const std::string& node, uint8_t number = 0) {
    const auto is_meant = [&](const End& end) {
      return end.first == node && (number == 0 || end.second == number);
    };
    std::erase_if(cables_,
                  [&](const auto& cable) { return is_meant(cable.first) || is_meant(cable.second); });
    return *this;
  }

  // The two cables change places at these ports.
  TestFabric& cross(const End& a, const End& b) {
    const End of_a = cables_.at(a);
    const End of_b = cables_.at(b);
    return cable(a, of_b).cable(b, of_a);
  }

  TestFabric& rename(const std::string& name, const std::string& description) {
    node(name).name = description;
    return *this;
  }

  TestFabric& replace(const std::string& name) {
    node(name).guid = Guid{raw(node(name).guid) + 0x10000};
    return *this;
  }

  void set_link(const End& end, LinkInfo link) {
    port(end.first, end.second).link = port(cables_.at(end).first, cables_.at(end).second).link = link;
  }
  void run_at(const End& end, LinkRate rate) { set_link(end, {PortState::active, rate}); }

  void route(const std::string& at, const std::string& to, uint8_t exit) {
    ForwardingTable& table = routes.tables[node(at).guid];
    RouteBlock block{};
    if (const RouteBlock* known = table.block(0)) block = *known;
    block.at(raw(port(to).lid)) = exit;
    table.set(0, block);
  }

  Node& node(const std::string& name) {
    const bool is_switch = name.starts_with("leaf") || name.starts_with("spine");
    if (is_switch && first_.empty()) first_ = name;
    const Guid guid{first_guid_ + nodes_.size()};
    return nodes_
        .try_emplace(name, Node{guid, is_switch ? fmt::format("MF0;{}:MQM8700/U1", name) : name,
                                role_of(is_switch, name, 0), is_switch ? uint16_t{0xd2f0} : uint16_t{0x101b},
                                kMellanox})
        .first->second;
  }

  // What a round reads there, apart from its identity and its peer.
  Port& port(const std::string& name, uint8_t number = 1) {
    const auto lid = static_cast<Lid>(raw(node(name).guid) - first_guid_ + 1);
    return ports_
        .try_emplace({name, number},
                     Port{.lid = lid, .discovered = true, .counters = {.present = kAllCounters}})
        .first->second;
  }

  uint64_t& counter(const std::string& name, uint8_t number, Counter which) {
    return port(name, number).counters.values[which];
  }

  PortRef ref(const std::string& name, uint8_t number = 1) {
    return end_of(std::make_shared<Node>(node(name)), number);
  }

  // As a plan, with the names that the nodes were cabled by.
  std::string table() const {
    std::string text = "Node A,Port A,Node B,Port B\n";
    for (const auto& [a, b] : cables_) {
      if (a < b) text += fmt::format("{},{},{},{}\n", a.first, a.second, b.first, b.second);
    }
    return text;
  }

  Instant now() override { return {Time(time - kMidnight + 24h), time + clock_error}; }

  // As discovery finds it from the first switch.
  FabricSnapshot read(const Ports& /*known*/) override {
    FabricSnapshot snapshot{.taken = now(),
                            .began = now().time,
                            .why_not_discovered = why_not_discovered,
                            .verdicts = verdicts,
                            .local_lid = Lid{1}};
    std::map<std::string, NodePtr> reached;
    std::vector<std::string> queue;
    const auto reach = [&](const End& end) {
      NodePtr& found = reached[end.first];
      if (!found) queue.push_back(end.first);
      if (!found) found = std::make_shared<Node>(node(end.first));
      return end_of(found, end.second);
    };
    for (reach({first_, 1}); !queue.empty() && why_not_discovered.empty();) {
      const std::string name = std::move(queue.back());
      queue.pop_back();
      for (uint8_t number = 1; number < UINT8_MAX; ++number) {
        const auto cable = cables_.find({name, number});
        if (cable == cables_.end() && (!node(name).is_switch() || number > kSwitchPorts)) continue;
        Port& seen = snapshot.ports.emplace_back(read_port({name, number}));
        seen.self = reach({name, number});
        if (cable != cables_.end() && silent.contains(cable->second.first))
          seen.unexplored = Unexplored::silent_peer;
        if (cable != cables_.end() && !seen.is_unexplored()) seen.peer = reach(cable->second);
      }
    }
    sort_ports(snapshot.ports);
    return snapshot;
  }

  void read_routes(FabricSnapshot& snapshot, const PortList& /*targets*/) override {
    snapshot.routes = routes;
    snapshot.manager = manager;
  }

  void read_phy(const std::vector<Port*>& wanted, PhyDepth depth) override {
    for (const auto& [end, module] : modules) {
      const auto asked = std::ranges::find(wanted, ref(end.first, end.second), &Port::self);
      if (asked == wanted.end()) continue;
      auto reading = std::make_shared<PhyReading>(module.dated(now().time));
      reading->is_ticket = depth == PhyDepth::ticket;
      (*asked)->phy = reading;
    }
  }

  // The next round is the first of a new process, with the settings as they are then.
  void restart() { sweep_.reset(); }

  void flush_record() {
    if (sweep_) sweep_->flush_record();
  }

  void take_baseline() {
    settings.baseline = read({});
    restart();
  }

  void use_plan(const std::string& text) {
    settings.plan = parse_plan(text, "plan");
    restart();
  }

  Report round() {
    time += interval;
    if (!sweep_) {
      SweepSettings given = settings;
      given.interval = interval;
      given.warn = [this](const std::string& text) { warnings.push_back(text); };
      sweep_.emplace(*this, std::move(given));
    }
    return sweep_->next_round();
  }

  // Each port receives enough to show that its cable is sound.
  void carry_a_terabyte() {
    for (auto& [end, state] : ports_) {
      for (const Counter traffic : {kXmitData, kRcvData}) state.counters.values[traffic] += kWordsOfATerabyte;
    }
  }

  // Returns the faults of the last round.
  std::vector<std::string> run_for(Millis span) {
    Report report;
    for (const WallTime end = time + span; time < end;) report = round();
    std::vector<std::string> faults;
    for (const Subject& subject : report.subjects) {
      if (!subject.faults.empty())
        faults.push_back(brief(fmt::format("{}: {}", subject_name(report, subject),
                                           fmt::join(causes_of(subject.findings()), ", "))));
    }
    return faults;
  }

  // With "leaf1" for a managed switch's description, two spaces between columns, and no advice.
  static std::string brief(std::string text) {
    for (const auto& [pattern, replacement] :
         {std::pair("MF0;([^:]*):MQM8700/U1", "$1"), {"advice for .*\n(  .*\n)*", ""}, {"  +", "  "}})
      text = std::regex_replace(text, std::regex(pattern), replacement);
    return text;
  }

  static std::string collect(const std::function<void(const TextSink&)>& write) {
    std::string text;
    write([&](std::string_view piece) { text += piece; });
    return text;
  }

  std::string whole_table() {
    return collect([&](const TextSink& sink) { write_sweep_table(round(), false, sink); });
  }
  // Of the next round. A row that takes several lines is joined.
  std::string sweep_table() {
    return brief(std::regex_replace(brief(whole_table()), std::regex("\n +"), "  "));
  }

  SweepSettings settings{.zone = utc};
  Millis interval = 1min;
  WallTime time = kMidnight - 1min;
  Millis clock_error{};
  Routes routes;
  Lid manager{1};
  std::map<End, PhyReading> modules;
  std::set<std::string> silent;  // nodes that do not answer discovery
  std::string why_not_discovered;
  HostVerdicts verdicts;
  std::vector<std::string> warnings;

 private:
  static PortRef end_of(const NodePtr& node, uint8_t number) {
    return {node, number, node->is_switch() ? node->guid : Guid{raw(node->guid) ^ (uint64_t{number} << 32)}};
  }

  Port read_port(const End& end) {
    Port& state = port(end.first, end.second);
    if (!cables_.contains(end)) state.link = LinkInfo{};
    for (const Counter traffic : {kXmitData, kRcvData})
      state.counters.values[traffic] += state.is_up() ? 1'000'000 : 0;
    state.counters.read_at = now().time;
    Port seen = state;
    if (!seen.error.empty()) seen.counters = {};
    return seen;
  }

  uint64_t first_guid_;
  std::string first_;
  std::map<std::string, Node> nodes_;
  std::map<End, Port> ports_;
  std::map<End, End> cables_;  // both ways
  std::optional<Sweep> sweep_;
};

}  // namespace pmad
