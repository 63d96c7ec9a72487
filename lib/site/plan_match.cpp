#include "site/plan_match.hpp"

#include <algorithm>
#include <set>
#include <span>
#include <utility>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "model/name_forms.hpp"
#include "site/plan_cells.hpp"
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
  // A table does not say whether a node is a switch, so that is guessed from nodes with similar names.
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
    fail("{}:{}: {} port {} has another cable on line {}", file, cable.row, printable(end.node->name),
         end.port, earlier->row);
  }
  if (cable.ends[0] == cable.ends[1])
    fail("{}:{}: both ends of the cable are the same port", file, cable.row);
  matched.add(std::move(cable));
}

// The plan with those of its doubtful cables whose nodes the fabric has, or had.
CablingPlan settled(CablingPlan plan, const Ports& ports, const Ports& earlier) {
  std::set<std::string> names;
  for (const Ports* known : {&ports, &earlier}) {
    for (const Port& port : *known)
      names.insert({node_key(port.self.node->name), host_key(port.self.node->name)});
  }
  const auto is_real = [&](const PlannedEnd& end) {
    const PlannedNode& node = plan.nodes[end.node];
    return node.guid || !is_placeholder(node.name) || names.contains(name_key(node.name));
  };
  for (PlannedCable& cable : std::exchange(plan.doubtful_cables, {})) {
    if (std::ranges::all_of(cable.ends, is_real)) {
      plan.cables.push_back(std::move(cable));
    } else {
      plan.lines_with_one_end.push_back(cable.row);
    }
  }
  if (plan.cables.empty()) fail("{} lists no cable", plan.file);
  std::ranges::sort(plan.lines_with_one_end);
  return plan;
}

void remark_on_lines(MatchedPlan& matched, const std::string& file, std::string_view what,
                     const std::vector<size_t>& lines) {
  constexpr size_t kMostShown = 10;
  if (lines.empty()) return;
  const size_t shown = std::min(lines.size(), kMostShown);
  matched.remarks.push_back(
      fmt::format("{}: not checked, {}: {} {}{}", printable(file), what, lines.size() == 1 ? "line" : "lines",
                  fmt::join(std::span(lines).first(shown), ", "),
                  lines.size() > shown ? fmt::format(" and {} more", lines.size() - shown) : ""));
}

// Counts the cables that can be checked, and names the rows that cannot. A switch that is gone is a fault
// of its own.
void account_for_rows(MatchedPlan& matched, const CablingPlan& plan, const Ports& ports) {
  const auto is_in_sight = [&](const PortRef& end) {
    const Port* port = find_port(ports, end);
    return port != nullptr && port->discovered && !port->is_unexplored();
  };
  std::vector<size_t> astray;
  matched.count = {.cables = matched.expected.cables().size(),
                   .rows_with_one_end = plan.lines_with_one_end.size()};
  for (const ExpectedCable& cable : matched.expected.cables()) {
    if (cable.rate) ++matched.count.with_rate;
    if (std::ranges::any_of(cable.ends, is_in_sight)) {
      ++matched.count.checked;
    } else if (!cable.ends[0].node->is_switch() && !cable.ends[1].node->is_switch()) {
      astray.push_back(cable.row);
    }
  }
  remark_on_lines(matched, plan.file, "for lack of a second end", plan.lines_with_one_end);
  remark_on_lines(matched, plan.file, "as remarks", plan.lines_of_remarks);
  remark_on_lines(matched, plan.file, "since neither end is in the fabric", astray);
}

MatchedPlan match_settled_plan(const CablingPlan& plan, const Ports& ports, const Ports& earlier) {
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
  account_for_rows(matched, plan, ports);
  return matched;
}

}  // namespace

PlanCount count_of(const CablingPlan& plan) {
  const size_t with_rate =
      std::ranges::count_if(plan.cables, [](const PlannedCable& cable) { return cable.rate.has_value(); });
  return {plan.cables.size(), 0, with_rate, plan.lines_with_one_end.size() + plan.doubtful_cables.size()};
}

MatchedPlan match_plan(const CablingPlan& plan, const Ports& ports, const Ports& earlier) {
  if (plan.doubtful_cables.empty()) return match_settled_plan(plan, ports, earlier);
  return match_settled_plan(settled(plan, ports, earlier), ports, earlier);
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
