// A fabric that a test cables by name, as discovery would find it from the first node.
#pragma once

#include <map>

#include "topology/topology.hpp"

namespace pmad {

class CabledFabric {
 public:
  using End = std::pair<std::string, uint8_t>;
  static constexpr uint8_t kSwitchPorts = 40;

  // Adapter mlx5_R of gpuH is in port H + 1 of leafR. Ports 21 and 22 of each leaf lead to two spines.
  static CabledFabric rails(uint8_t rails, uint8_t hosts) {
    CabledFabric fabric;
    for (uint8_t rail = 0; rail < rails; ++rail) {
      const std::string leaf = fmt::format("leaf{}", rail);
      for (uint8_t host = 0; host < hosts; ++host)
        fabric.cable({fmt::format("gpu{} mlx5_{}", host, rail), 1}, {leaf, host + 1});
      for (const int spine : {0, 1})
        fabric.cable({leaf, 21 + spine}, {fmt::format("spine{}", spine), rail + 1});
    }
    return fabric;
  }

  // Cables that were in either port are pulled.
  CabledFabric& cable(const End& a, const End& b) {
    for (const End& end : {a, b}) {
      unplug(end.first, end.second);
      if (nodes_.empty()) first_ = end.first;
      nodes_.try_emplace(end.first, Node{Guid{++last_guid_}, end.first,
                                         end.first.starts_with("leaf") || end.first.starts_with("spine")});
    }
    cables_[a] = b;
    cables_[b] = a;
    return *this;
  }

  // Without a port, all of the node's cables.
  CabledFabric& unplug(const std::string& node, uint8_t port = 0) {
    const auto is_meant = [&](const End& end) {
      return end.first == node && (port == 0 || end.second == port);
    };
    std::erase_if(cables_,
                  [&](const auto& cable) { return is_meant(cable.first) || is_meant(cable.second); });
    return *this;
  }

  // The two cables change places at these ports.
  CabledFabric& cross(const End& a, const End& b) {
    const End of_a = cables_.at(a);
    const End of_b = cables_.at(b);
    return cable(a, of_b).cable(b, of_a);
  }

  CabledFabric& rename(const std::string& node, const std::string& name) {
    nodes_.at(node).name = name;
    return *this;
  }

  CabledFabric& replace(const std::string& node) {
    nodes_.at(node).guid = Guid{++last_guid_};
    return *this;
  }

  // With the names that the nodes were cabled by.
  std::string table() const {
    std::string text = "Node A,Port A,Node B,Port B\n";
    for (const auto& [a, b] : cables_) {
      if (a < b) text += fmt::format("{},{},{},{}\n", a.first, a.second, b.first, b.second);
    }
    return text;
  }

  Ports ports() const {
    std::map<std::string, std::shared_ptr<const Node>> reached;
    std::vector<std::string> queue;
    const auto end_of = [&](const End& end) {
      auto& node = reached[end.first];
      if (!node) {
        node = std::make_shared<Node>(nodes_.at(end.first));
        queue.push_back(end.first);
      }
      return CableEnd{node, node->guid, end.second};
    };
    Ports ports;
    for (end_of({first_, 1}); !queue.empty();) {
      const std::string name = std::move(queue.back());
      queue.pop_back();
      for (uint8_t number = 1; number <= kSwitchPorts; ++number) {
        const auto cable = cables_.find({name, number});
        if (cable == cables_.end() && !nodes_.at(name).is_switch) continue;
        FabricPort& port = ports.emplace_back(
            FabricPort{.self = end_of({name, number}), .link = LinkInfo(), .discovered = true});
        if (cable == cables_.end()) continue;
        port.peer = end_of(cable->second);
        port.link = LinkInfo{PortState::active, LinkRate{4, Speed::hdr}};
      }
    }
    sort_ports(ports);
    return ports;
  }

 private:
  std::map<std::string, Node> nodes_;
  std::map<End, End> cables_;  // both ways
  std::string first_;
  uint64_t last_guid_ = 0;
};

}  // namespace pmad
