#include <algorithm>
#include <set>

#include "assess/patterns.hpp"
#include "base/text.hpp"
#include "model/host_ranges.hpp"
#include "model/name_forms.hpp"

namespace pmad {
namespace {

// Fewer than these make no pattern.
constexpr size_t kLeastAlike = 3;

bool is_most(size_t count, size_t total) { return count >= kLeastAlike && 2 * count > total; }

template <typename Value>
std::pair<Value, size_t> commonest_of(const std::vector<Value>& values) {
  std::map<Value, size_t> counts;
  for (const Value& value : values) ++counts[value];
  return *std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; });
}

Found cabling_note(const Port& port, FindingKind kind, std::string detail = "") {
  return Found::on_cable(port.self, port.peer,
                         {.kind = kind, .severity = Severity::note, .detail = std::move(detail)});
}

Found node_note(const Port& port, Finding finding) {
  finding.severity = Severity::note;
  return {{.kind = Subject::Kind::node, .near = port.self}, std::move(finding)};
}

struct Leaf {
  PortList adapters;
  PortList uplinks;
};

class PatternSearch {
 public:
  PatternSearch(const Ports& ports, const PortNames& name_of) : name_of_(name_of) {
    for (const Port& port : ports) {
      if (!port.discovered || port.self.node->is_aggregation()) continue;
      add_identity(port);
      // A cable that is known to be down or silent has a finding of its own, and counts as there.
      if (!port.peer && !port.is_unexplored()) continue;
      if (port.self.node->is_switch() && (!port.peer || port.peer->node->is_switch())) {
        const bool is_loop = port.peer && port.peer->node->guid == port.self.node->guid;
        if (!is_loop) switches_[port.self.node->guid].uplinks.push_back(&port);
        if (is_loop && port.is_up() && port.self.port <= port.peer->port)
          findings_.push_back(cabling_note(port, "loop"_kind));
      } else if (!port.self.node->is_switch() && port.peer && port.peer->node->is_switch()) {
        switches_[port.peer->node->guid].adapters.push_back(&port);
      }
    }
    std::erase_if(switches_, [](const auto& entry) { return entry.second.adapters.empty(); });
  }

  std::vector<Found> run() {
    find_duplicate_names();
    find_few_uplinks();
    find_wrong_rails();
    find_rails_on_one_leaf();
    return std::move(findings_);
  }

 private:
  void add_identity(const Port& port) {
    const Node& node = *port.self.node;
    const Port* owner = port_guids_.try_emplace(port.self.guid, &port).first->second;
    const bool is_first_port = last_node_ != &node;
    last_node_ = &node;
    if (port.self.guid != Guid{} && owner->self.node->guid != node.guid &&
        (is_first_port || !node.is_switch()))
      findings_.push_back(cabling_note(port, "duplicate"_kind, "has the GUID of " + name_of_(owner->self)));
    if (is_nameless(node.name)) return;
    if (is_first_port) names_[trimmed(node.name)].push_back(&port);
    if (!node.is_switch() && port.peer) hosts_[host_of(node.name)].push_back(&port);
  }

  void find_duplicate_names() {
    for (const auto& [name, ports] : names_) {
      if (ports.size() < 2) continue;
      // Some hosts give all of their adapters the host's name alone.
      const bool may_be_one_host = !ports[0]->self.node->is_switch() && adapter_name(name).empty() &&
                                   ports.size() == usual_namesakes();
      if (!may_be_one_host)
        findings_.push_back(
            node_note(*ports[0], {.kind = "duplicate"_kind,
                                  .count = ports.size(),
                                  .detail = fmt::format("{} nodes have this name", ports.size())}));
      if (!ports[0]->self.node->is_switch()) hosts_.erase(host_of(name));
    }
  }

  size_t usual_namesakes() {
    if (usual_namesakes_ != 0) return usual_namesakes_;
    std::vector<size_t> counts{1};
    for (const auto& [name, ports] : names_) {
      if (!ports[0]->self.node->is_switch()) counts.push_back(ports.size());
    }
    const auto [usual, hosts] = commonest_of(counts);
    return usual_namesakes_ = is_most(hosts, counts.size()) ? usual : 1;
  }

  // Leaves are alike if they are of one model. One with few hosts, as for management, is built differently.
  void find_few_uplinks() {
    std::map<uint16_t, std::vector<const Leaf*>> by_model;
    for (const auto& [guid, leaf] : switches_) {
      if (!leaf.uplinks.empty()) by_model[leaf.uplinks[0]->self.node->device_id].push_back(&leaf);
    }
    for (auto& [model, leaves] : by_model) {
      std::ranges::stable_sort(leaves, {}, [](const Leaf* leaf) { return leaf->adapters.size(); });
      const size_t usual_hosts = leaves[leaves.size() / 2]->adapters.size();
      std::erase_if(leaves, [&](const Leaf* leaf) { return 2 * leaf->adapters.size() < usual_hosts; });
      std::ranges::stable_sort(leaves, {}, [](const Leaf* leaf) { return leaf->uplinks.size(); });
      std::vector<size_t> counts;
      for (const Leaf* leaf : leaves) counts.push_back(leaf->uplinks.size());
      const auto [usual, alike] = commonest_of(counts);
      for (const Leaf* leaf : leaves) {
        if (is_most(alike, leaves.size()) && leaf->uplinks.size() < usual)
          findings_.push_back(
              node_note(*leaf->uplinks[0],
                        {.kind = "few_uplinks"_kind, .count = leaf->uplinks.size(), .usual = usual}));
      }
    }
  }

  // The leaf's adapters of hosts with several, by the kind of host and the way in which it names adapters:
  // mlx5_1 and HCA-2 may be the same rail.
  std::map<std::string, PortList> comparable_rails(const Leaf& leaf) const {
    std::map<std::string, PortList> groups;
    for (const Port* port : leaf.adapters) {
      const auto host = hosts_.find(host_of(port->self.node->name));
      if (host != hosts_.end() && host->second.front()->self.node != host->second.back()->self.node)
        groups[name_stem(port->self.node->name)].push_back(port);
    }
    return groups;
  }

  // When an adapter is missing, the kernel gives each later adapter a lower number.
  void drop_renumbered(std::vector<Found>& strays) const {
    std::vector<size_t> sizes;
    for (const auto& [host, ports] : hosts_) {
      if (ports.size() > 1) sizes.push_back(ports.size());
    }
    std::erase_if(strays, [&, usual = commonest_of(sizes).first](const Found& stray) {
      const std::string& name = stray.subject.near.node->name;
      return hosts_.at(host_of(name)).size() < usual &&
             natural_less(adapter_name(name), stray.finding.detail);
    });
  }

  void find_wrong_rails() {
    std::vector<Found> strays;
    size_t groups = 0;
    size_t of_one_rail = 0;
    for (const auto& [guid, leaf] : switches_) {
      for (const auto& [stem, ports] : comparable_rails(leaf)) {
        if (ports.size() < kLeastAlike) continue;
        std::vector<std::string_view> rails;
        for (const Port* port : ports) rails.push_back(adapter_name(port->self.node->name));
        const auto [rail, count] = commonest_of(rails);
        ++groups;
        if (count < kLeastAlike || 4 * count < 3 * ports.size()) continue;
        ++of_one_rail;
        for (size_t index = 0; index < ports.size(); ++index) {
          if (rails[index] != rail)
            strays.push_back(cabling_note(*ports[index], "wrong_rail"_kind, std::string(rail)));
        }
      }
    }
    if (2 * of_one_rail <= groups) return;
    drop_renumbered(strays);
    for (const Found& stray : strays) on_wrong_rail_.insert(stray.subject.near);
    findings_.insert(findings_.end(), strays.begin(), strays.end());
  }

  std::optional<Found> rails_on_one_leaf(const PortList& ports) const {
    std::map<Guid, const Port*> by_leaf;
    for (const Port* port : ports) {
      if (!port->peer) continue;
      const auto [first, is_new] = by_leaf.try_emplace(port->peer->node->guid, port);
      if (!is_new) return cabling_note(*port, "same_leaf"_kind, name_of_(first->second->self));
    }
    return std::nullopt;
  }

  void find_rails_on_one_leaf() {
    struct HostKind {
      size_t hosts = 0;
      std::vector<Found> doubled;
    };
    std::map<std::string, HostKind> kinds;
    for (auto& [host, ports] : hosts_) {
      std::erase_if(ports, [&](const Port* port) { return on_wrong_rail_.contains(port->self); });
      if (ports.size() < 2) continue;
      HostKind& kind = kinds[name_stem(host)];
      ++kind.hosts;
      if (const auto finding = rails_on_one_leaf(ports)) kind.doubled.push_back(*finding);
    }
    for (const auto& [stem, kind] : kinds) {
      if (is_most(kind.hosts - kind.doubled.size(), kind.hosts))
        findings_.insert(findings_.end(), kind.doubled.begin(), kind.doubled.end());
    }
  }

  const PortNames& name_of_;
  std::map<Guid, Leaf> switches_;
  std::map<std::string_view, PortList> names_;  // one port of each node
  std::map<std::string_view, PortList> hosts_;
  std::unordered_map<Guid, const Port*> port_guids_;
  std::set<PortRef> on_wrong_rail_;
  const Node* last_node_ = nullptr;
  size_t usual_namesakes_ = 0;
  std::vector<Found> findings_;
};

}  // namespace

std::vector<Found> compare_with_pattern(const Ports& ports, const PortNames& name_of) {
  return PatternSearch(ports, name_of).run();
}

}  // namespace pmad
