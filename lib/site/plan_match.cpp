#include "site/plan_match.hpp"

#include <algorithm>
#include <utility>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "model/name_forms.hpp"
#include "site/plan_search.hpp"
#include "site/port_labels.hpp"

namespace pmad {
namespace {

constexpr size_t kMostCablesOfAHost = 16;
// A file is another fabric's if it shares less than one part in so many.
constexpr size_t kLeastShare = 10;

// Stands in for the nodes of a plan that discovery did not reach.
class AbsentNodes {
 public:
  AbsentNodes(const CablingPlan& plan, const Ports& ports, const Directory& index)
      : plan_(plan), index_(index), cable_counts_(plan.nodes.size()) {
    for (size_t end = 0; end < 2 * plan.cables.size(); ++end) ++cable_counts_[planned_end(plan, end).node];
    const Node* last = nullptr;
    for (const Port& port : ports) {
      const Node* node = port.self.node.get();
      if (std::exchange(last, node) == node || is_nameless(node->name)) continue;
      kinds_.try_emplace(name_stem(node->is_switch() ? node_key(node->name) : host_key(node->name)),
                         node->is_switch());
    }
  }

  void remember(const Ports& ports) {
    for (const Port& port : ports) {
      const auto& node = port.self.node;
      if (!index_.with_guid(node->guid).empty() || !by_guid_.try_emplace(node->guid, node).second) continue;
      if (!is_nameless(node->name)) by_name_.try_emplace(node_key(node->name), node);
    }
  }

  PortRef end_for(const PlannedEnd& end) {
    const PlannedNode& planned = plan_.nodes[end.node];
    const auto label = HostPortLabel::parse(end.port);
    const auto switch_port = looks_like_switch(end.node) ? switch_port_number(end.port, 0) : std::nullopt;
    const std::string name =
        switch_port || label.adapter.empty() ? planned.name : planned.name + ' ' + label.adapter;
    auto& node = made_[{end.node, name}];
    if (!node) node = make_node(name, planned.guid, switch_port.has_value());
    return {node, switch_port.value_or(label.number.value_or(1))};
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

  NodePtr make_node(const std::string& name, std::optional<Guid> guid, bool is_switch) {
    if (const auto known = guid ? by_guid_.find(*guid) : by_guid_.end(); known != by_guid_.end())
      return known->second;
    if (auto known = by_name_.extract(node_key(name))) return known.mapped();
    const bool keeps_guid = guid && index_.with_guid(*guid).empty();
    // Without a GUID, only the name tells it from the others.
    const std::string told_apart =
        guid && !keeps_guid && is_nameless(name) ? fmt::format("{} {}", name, *guid) : name;
    return std::make_shared<Node>(Node{keeps_guid ? *guid : Guid{}, told_apart, role_of(is_switch, name, 0)});
  }

  const CablingPlan& plan_;
  const Directory& index_;
  std::vector<size_t> cable_counts_;
  std::unordered_map<std::string, bool> kinds_;  // by the stem of a name: whether that is a switch
  std::map<Guid, NodePtr> by_guid_;
  std::map<std::string, NodePtr> by_name_;
  std::map<std::pair<size_t, std::string>, NodePtr> made_;
};

// Two rows may name one port in different words.
void add_expected(Expectations& matched, ExpectedCable cable, const std::string& file) {
  for (const PortRef& end : cable.ends) {
    const ExpectedCable* earlier = matched.cable_at(end);
    if (earlier == nullptr) continue;
    if (earlier->other_than(end) == cable.other_than(end)) return;
    fail("{}:{}: {} port {} has another cable in row {}", file, cable.row, printable(end.node->name),
         end.port, earlier->row);
  }
  if (cable.ends[0] == cable.ends[1])
    fail("{}:{}: both ends of the cable are the same port", file, cable.row);
  matched.add(std::move(cable));
}

}  // namespace

MatchedPlan match_plan(const CablingPlan& plan, const Ports& ports, const Ports& earlier) {
  const Directory index(ports, 0, Directory::Reach::discovered);
  FoundEnds found = find_planned_ends(plan, ports, index);
  AbsentNodes absent(plan, ports, index);
  absent.remember(ports);
  absent.remember(earlier);

  MatchedPlan matched{.remarks = std::move(found.remarks)};
  if (plan.other_cables > 0) {
    matched.remarks.push_back(fmt::format("{}: cables for Ethernet, power or consoles were left out: {}",
                                          printable(plan.file), plan.other_cables));
  }
  for (size_t number = 0; number < plan.cables.size(); ++number) {
    const PlannedCable& planned = plan.cables[number];
    ExpectedCable cable{.row = planned.row};
    if (planned.rate) cable.rate = {ExpectedRate::Source::planned, planned.rate->gbps, planned.rate->rate};
    size_t weight = 0;
    for (size_t side = 0; side < 2; ++side) {
      const std::optional<PortRef>& present = found.ends[(2 * number) + side];
      PortRef& end = cable.ends[side] = present ? *present : absent.end_for(planned.ends[side]);
      if (present) weight += end.node->is_switch() ? 2 : 1;
      // A host's ports that the plan does not name are numbered in its order.
      while (!present && planned.ends[side].port.empty() && end.port < UINT8_MAX &&
             matched.expected.cable_at(end) != nullptr)
        ++end.port;
    }
    if (weight >= 2) ++matched.recognised;
    add_expected(matched.expected, std::move(cable), plan.file);
  }
  return matched;
}

void check_same_fabric(const MatchedPlan& plan, const Ports& ports, const std::string& file) {
  const size_t cables =
      std::ranges::count_if(ports, [](const Port& port) { return port.is_up() && port.peer; }) / 2;
  if (plan.recognised * kLeastShare >= std::min(plan.expected.cables().size(), cables)) return;
  fail(
      "{} is not a plan of this fabric: {} of its {} cables are on a switch that is here; check -C, and that "
      "the plan has the names that `pmactl sweep --all` shows",
      file, plan.recognised, plan.expected.cables().size());
}

void check_same_fabric(const Ports& baseline, const Ports& ports, const std::string& file) {
  const size_t shared =
      std::ranges::count_if(baseline, [&](const Port& old) { return find_port(ports, old.self) != nullptr; });
  if (shared > 0 && shared * kLeastShare >= std::min(baseline.size(), ports.size())) return;
  fail("{} is not a baseline of this fabric: {} of its {} ports are here; check -C, or take a new one", file,
       shared, baseline.size());
}

}  // namespace pmad
