#include "topology/plan_match.hpp"

#include <algorithm>
#include <utility>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "topology/name_forms.hpp"
#include "topology/plan_search.hpp"

namespace pmad {
namespace {

// A GUID that begins with ff is a group's, and so is never a node's.
constexpr uint64_t kMadeUpGuids = 0xffff'ffff'0000'0000;
constexpr size_t kMostCablesOfAHost = 16;
// A file is another fabric's if it shares less than one part in so many.
constexpr size_t kLeastShare = 10;

// Stands in for the nodes of a plan that discovery did not reach.
class AbsentNodes {
 public:
  AbsentNodes(const CablingPlan& plan, const Ports& ports, const NodeIndex& index)
      : plan_(plan), index_(index), cable_counts_(plan.nodes.size()) {
    for (size_t end = 0; end < 2 * plan.cables.size(); ++end) ++cable_counts_[planned_end(plan, end).node];
    const Node* last = nullptr;
    for (const FabricPort& port : ports) {
      const Node* node = port.self.node.get();
      if (std::exchange(last, node) == node || is_nameless(node->name)) continue;
      kinds_.try_emplace(name_stem(node->is_switch ? node_key(node->name) : host_key(node->name)),
                         node->is_switch);
    }
  }

  void remember(const Ports& ports) {
    for (const FabricPort& port : ports) {
      const auto& node = port.self.node;
      if (!index_.with_guid(node->guid).empty() || !by_guid_.try_emplace(node->guid, node).second) continue;
      if (!is_nameless(node->name)) by_name_.try_emplace(node_key(node->name), node);
    }
  }

  CableEnd end_for(const PlannedEnd& end) {
    const PlannedNode& planned = plan_.nodes[end.node];
    const auto label = HostPortLabel::parse(end.port);
    const auto switch_port = looks_like_switch(end.node) ? switch_port_number(end.port, 0) : std::nullopt;
    const std::string name =
        switch_port || label.adapter.empty() ? planned.name : planned.name + ' ' + label.adapter;
    auto& node = made_[{end.node, name}];
    if (!node) node = make_node(name, planned.guid, switch_port.has_value());
    return {node, {}, switch_port.value_or(label.number.value_or(1))};
  }

 private:
  // A table does not say what kind a node is. It is of the kind that has such names in the fabric.
  bool looks_like_switch(size_t node) const {
    const PlannedNode& planned = plan_.nodes[node];
    if (planned.is_switch) return *planned.is_switch;
    if (switch_name(planned.name) != planned.name || cable_counts_[node] > kMostCablesOfAHost) return true;
    for (const std::string& name : {node_key(planned.name), host_key(planned.name)}) {
      if (const auto kind = kinds_.find(name_stem(name)); kind != kinds_.end()) return kind->second;
    }
    return cable_counts_[node] > 2;
  }

  std::shared_ptr<const Node> make_node(const std::string& name, std::optional<Guid> guid, bool is_switch) {
    if (const auto known = guid ? by_guid_.find(*guid) : by_guid_.end(); known != by_guid_.end())
      return known->second;
    if (auto known = by_name_.extract(node_key(name))) return known.mapped();
    const bool keeps_guid = guid && raw(*guid) < kMadeUpGuids && index_.with_guid(*guid).empty();
    return std::make_shared<Node>(
        Node{keeps_guid ? *guid : Guid{kMadeUpGuids + made_.size()}, name, is_switch});
  }

  const CablingPlan& plan_;
  const NodeIndex& index_;
  std::vector<size_t> cable_counts_;
  std::unordered_map<std::string, bool> kinds_;  // by the stem of a name: whether that is a switch
  std::map<Guid, std::shared_ptr<const Node>> by_guid_;
  std::map<std::string, std::shared_ptr<const Node>> by_name_;
  std::map<std::pair<size_t, std::string>, std::shared_ptr<const Node>> made_;
};

// Two rows may name one port in different words.
void add_expected(MatchedPlan& matched, ExpectedCable cable, const std::string& file) {
  for (const CableEnd& end : cable.ends) {
    const ExpectedCable* earlier = matched.cable_at(end.key());
    if (earlier == nullptr) continue;
    if (earlier->other_than(end.key()).key() == cable.other_than(end.key()).key()) return;
    fail("{}:{}: {} port {} has another cable in row {}", file, cable.row, printable(end.node->name),
         end.port, earlier->row);
  }
  if (cable.ends[0].key() == cable.ends[1].key())
    fail("{}:{}: both ends of the cable are the same port", file, cable.row);
  for (const CableEnd& end : cable.ends) matched.by_port[end.key()] = matched.cables.size();
  matched.cables.push_back(std::move(cable));
}

}  // namespace

const ExpectedCable* MatchedPlan::cable_at(PortKey key) const {
  const auto found = by_port.find(key);
  return found != by_port.end() ? &cables[found->second] : nullptr;
}

bool has_guid(const Node& node) { return node.is_listed || raw(node.guid) < kMadeUpGuids; }

MatchedPlan match_plan(const CablingPlan& plan, const Ports& ports, const Ports& earlier) {
  const NodeIndex index(ports);
  FoundEnds found = find_planned_ends(plan, ports, index);
  AbsentNodes absent(plan, ports, index);
  absent.remember(ports);
  absent.remember(earlier);

  MatchedPlan matched{.remarks = std::move(found.remarks)};
  if (plan.other_cables > 0) {
    matched.remarks.push_back(fmt::format("{}: cables for Ethernet, power or consoles were left out: {}",
                                          printable(plan.file), plan.other_cables));
  }
  matched.cables.reserve(plan.cables.size());
  matched.by_port.reserve(found.ends.size());
  for (size_t number = 0; number < plan.cables.size(); ++number) {
    const PlannedCable& planned = plan.cables[number];
    ExpectedCable cable{.rate = planned.rate, .row = planned.row};
    size_t weight = 0;
    for (size_t side = 0; side < 2; ++side) {
      const std::optional<CableEnd>& present = found.ends[(2 * number) + side];
      CableEnd& end = cable.ends[side] = present ? *present : absent.end_for(planned.ends[side]);
      if (present) weight += end.node->is_switch ? 2 : 1;
      // A host's ports that the plan does not name are numbered in its order.
      while (!present && planned.ends[side].port.empty() && end.port < UINT8_MAX &&
             matched.by_port.contains(end.key()))
        ++end.port;
    }
    if (weight >= 2) ++matched.recognised;
    add_expected(matched, std::move(cable), plan.file);
  }
  return matched;
}

void add_planned_peers(Ports& ports, const MatchedPlan& plan) {
  for (FabricPort& port : ports) {
    if (!port.discovered || (!port.is_down() && port.unexplored.empty())) continue;
    const ExpectedCable* cable = plan.cable_at(port.key());
    if (cable == nullptr) continue;
    const CableEnd& peer = cable->other_than(port.key());
    const FabricPort* far = find_port(ports, peer.key());
    const bool is_elsewhere = far != nullptr && far->discovered && far->is_up() && far->unexplored.empty();
    port.peer = is_elsewhere ? std::nullopt : std::optional(peer);
  }
}

void check_same_fabric(const MatchedPlan& plan, const Ports& ports, const std::string& file) {
  const size_t cables =
      std::ranges::count_if(ports, [](const FabricPort& port) { return port.is_up() && port.peer; }) / 2;
  if (plan.recognised * kLeastShare >= std::min(plan.cables.size(), cables)) return;
  fail(
      "{} is not a plan of this fabric: {} of its {} cables are on a switch that is here; check -C, and that "
      "the plan has the names that `pmactl sweep --all` shows",
      file, plan.recognised, plan.cables.size());
}

void check_same_fabric(const Ports& baseline, const Ports& ports, const std::string& file) {
  const size_t shared = std::ranges::count_if(
      baseline, [&](const FabricPort& old) { return find_port(ports, old.key()) != nullptr; });
  if (shared > 0 && shared * kLeastShare >= std::min(baseline.size(), ports.size())) return;
  fail("{} is not a baseline of this fabric: {} of its {} ports are here; check -C, or take a new one", file,
       shared, baseline.size());
}

}  // namespace pmad
