// A small fat tree whose rounds go into a real record, on an injected clock.
#pragma once

#include "harness/process.hpp"
#include "output/record_report.hpp"
#include "store/fabric_recorder.hpp"

namespace pmad {

// Three leaves with hosts on ports 1 and 2, and spine1 and spine2 on ports 3 and 4. gpu1 and gpu2 are under
// leaf1, and so on. The tables send everything through spine1.
class RecordedTree {
 public:
  static constexpr WallTime kMidnight{1'772'323'200s};  // 2026-03-01
  static std::chrono::seconds utc(WallTime /*time*/) { return 0s; }

  explicit RecordedTree(uint64_t first_guid = 0x100) : first_guid_(first_guid) {
    for (uint8_t leaf = 1; leaf <= 3; ++leaf) {
      for (uint8_t number = 1; number <= 2; ++number) {
        cable(fmt::format("gpu{} mlx5_0", (2 * leaf) + number - 2), 1, fmt::format("leaf{}", leaf), number);
        cable(fmt::format("spine{}", number), leaf, fmt::format("leaf{}", leaf),
              static_cast<uint8_t>(number + 2));
      }
    }
    for (const auto& [name, node] : nodes_) {
      if (node->is_switch) set_table(name);
    }
    restart_recorder();
  }

  void cable(const std::string& a, uint8_t a_port, const std::string& b, uint8_t b_port) {
    const std::array ends{end_of(a, a_port), end_of(b, b_port)};
    for (size_t side = 0; side < 2; ++side) {
      std::erase_if(ports, [&](const FabricPort& port) { return port.key() == ends[side].key(); });
      ports.push_back({.self = ends[side],
                       .peer = ends[1 - side],
                       .link = LinkInfo{PortState::active, LinkRate{4, Speed::hdr}},
                       .lid = static_cast<Lid>(raw(ends[side].node->guid) - first_guid_ + 1),
                       .discovered = true,
                       .counters = {.present = kAllCounters}});
      ports.back().counters.values[kXmitData] = 1'000'000;
    }
    sort_ports(ports);
  }

  // As discovery sees it: a host is gone, and a switch's port is empty.
  void unplug(const std::string& name, uint8_t number) {
    const PortKey near = port(name, number).key();
    const PortKey far = port(name, number).peer.value_or(CableEnd{}).key();
    for (FabricPort& end : ports) {
      if (end.key() != near && end.key() != far) continue;
      end.peer.reset();
      end.link = LinkInfo{};
    }
    std::erase_if(ports, [](const FabricPort& end) { return !end.peer && !end.self.node->is_switch; });
  }

  FabricPort& port(const std::string& name, uint8_t number = 1) {
    return *std::ranges::find(ports, end_of(name, number).key(), &FabricPort::key);
  }
  uint64_t& counter(const std::string& name, uint8_t number, Counter which) {
    return port(name, number).counters.values[which];
  }

  void route(const std::string& at, const std::string& to, uint8_t exit) {
    ForwardingTable& table = routes.tables[port(at).self.node->guid];
    RouteBlock block{};
    if (const RouteBlock* known = table.block(0)) block = *known;
    block[raw(port(to).lid)] = exit;
    table.set(0, block);
  }

  void restart_recorder(RecordLimits limits = {}) {
    recorder_.reset();
    history_ = {};
    known_.clear();
    recorder_.emplace(RecorderSettings{file, limits, interval,
                                       [this](const std::string& text) { complaints.push_back(text); }});
  }

  // Does what a sweep does, once in each interval, and returns the faults of the last round.
  std::vector<std::string> run_for(Millis span) {
    std::vector<std::string> faults;
    for (const WallTime end = now + span; now < end && recorder_;) {
      now += interval;
      const Instant instant{Time(now - kMidnight), now};
      Ports round = ports;
      for (FabricPort& read : round) read.counters.read_at = instant.time;
      remember_cables(round, known_);
      add_unreached(round, known_);
      recorder_->recall(round, known_, history_, instant);
      const Criteria criteria{.previous = &known_};
      recorder_->keep(round, history_, history_.add_round(round, instant), criteria, routes, manager, now);
      history_.forget_before(now - 2h);
      faults.clear();
      for (const CableFinding& found : judge_cables(round, {}, history_, criteria, now)) {
        if (found.is_fault())
          faults.push_back(found.port->self.name() + ": " + causes_text(found.findings, Side::near));
      }
      known_ = std::move(round);
    }
    return faults;
  }

  Explanation explained(const ExplainQuestion& question) const {
    const Database database = open_record_to_read(file);
    RecordReader reader(database);
    return explain(reader, question);
  }
  // The window counts from midnight.
  std::string text(const std::vector<std::string>& hosts, Millis since, Millis until) const {
    return explanation_text(explained({{kMidnight + since, kMidnight + until}, hosts}), utc, false);
  }
  int64_t query(std::string_view sql) const { return open_record_to_read(file).integer_of(sql); }

  lab::TempDir folder;
  std::string file = folder / "fabric.db";
  Millis interval = 1min;
  WallTime now = kMidnight - 1min;
  Ports ports;
  Routes routes;
  Lid manager{1};
  std::vector<std::string> complaints;

 private:
  CableEnd end_of(const std::string& name, uint8_t number) {
    std::shared_ptr<const Node>& node = nodes_[name];
    if (!node)
      node = std::make_shared<Node>(
          Node{Guid{first_guid_ + nodes_.size() - 1}, name, !name.starts_with("gpu"), 0xd2f0, kMellanox});
    return {node, node->guid, number};
  }

  void set_table(const std::string& name) {
    for (unsigned host = 1; host <= 6; ++host) {
      const auto leaf = static_cast<uint8_t>((host + 1) / 2);
      const auto from_leaf = static_cast<uint8_t>(name == fmt::format("leaf{}", leaf) ? 2 - (host % 2) : 3);
      route(name, fmt::format("gpu{} mlx5_0", host), name.starts_with("spine") ? leaf : from_leaf);
    }
  }

  uint64_t first_guid_;
  std::map<std::string, std::shared_ptr<const Node>> nodes_;
  std::optional<FabricRecorder> recorder_;
  FabricHistory history_;
  Ports known_;
};

}  // namespace pmad
