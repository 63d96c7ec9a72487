#include "site/plan_search.hpp"

#include <algorithm>
#include <set>
#include <unordered_set>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "model/name_forms.hpp"
#include "site/port_labels.hpp"
#include "site/renumbering.hpp"

namespace pmad {
namespace {

// This many cables must agree before a name in the plan is identified by where they are plugged in.
constexpr size_t kLeastVotes = 3;

// The choice with more than half of the votes, and their number.
template <typename Choice>
std::optional<std::pair<Choice, size_t>> majority_of(const std::map<Choice, size_t>& votes) {
  size_t total = 0;
  for (const auto& [choice, count] : votes) total += count;
  for (const auto& [choice, count] : votes) {
    if (2 * count > total) return std::pair(choice, count);
  }
  return std::nullopt;
}

class PlanSearch {
 public:
  PlanSearch(const CablingPlan& plan, const Ports& ports, const Directory& index)
      : plan_(plan),
        ports_(ports),
        index_(index),
        nodes_(plan.nodes.size()),
        found_{std::vector<std::optional<PortRef>>(2 * plan.cables.size())} {}

  FoundEnds run() {
    find_by_name();
    find_by_guid();
    for (size_t hop = 0; hop < kMaxDirectedHops; ++hop) {
      if (!find_switches_by_place()) break;
    }
    find_host_ports();
    undo_renumbering();
    for (const size_t end : open_ends()) {
      if (!node_of(end).guid && index_.is_shared(node_of(end).name))
        remark(end, "has a name that several nodes share, and none of them is in its place; add its GUID");
    }
    for (const auto& [cause, ends] : doubts_) {
      const std::string more = ends.size() > 1 ? fmt::format(" (likewise {} more)", ends.size() - 1) : "";
      found_.remarks.push_back(
          printable(fmt::format("{}: {} {}{}", row_of(ends[0]), text_of(ends[0]), cause, more)));
    }
    return std::move(found_);
  }

 private:
  using AdapterPort = std::pair<std::string, uint8_t>;

  const PlannedNode& node_of(size_t end) const { return plan_.nodes[planned_end(plan_, end).node]; }
  const std::string& label_of(size_t end) const { return planned_end(plan_, end).port; }
  std::string row_of(size_t end) const { return fmt::format("{}:{}", plan_.file, plan_.cables[end / 2].row); }
  std::string text_of(size_t end) const {
    return fmt::format("{}{}{}", node_of(end).name, label_of(end).empty() ? "" : " port ", label_of(end));
  }
  void remark(size_t end, std::string_view cause) { doubts_[cause].push_back(end); }

  std::vector<size_t> open_ends() const {
    std::vector<size_t> open;
    for (size_t end = 0; end < found_.ends.size(); ++end) {
      if (!found_.ends[end]) open.push_back(end);
    }
    return open;
  }

  // The port that is plugged in where the plan puts this end.
  const Port* in_place_of(size_t end) const {
    const std::optional<PortRef>& far = found_.ends[end ^ 1];
    const Port* port = far ? find_port(ports_, *far) : nullptr;
    if (const PortList of_host = far ? PortList() : index_.of_host(node_of(end ^ 1).name);
        of_host.size() == 1)
      port = of_host[0];
    const Port* peer = port != nullptr && port->is_up() ? far_end_of(ports_, *port) : nullptr;
    return peer != nullptr && peer->discovered ? peer : nullptr;
  }

  void take_node(size_t node, const PortList& ports) {
    if (!ports.empty() && taken_nodes_.insert(ports[0]->self.node->guid).second) nodes_[node] = &ports;
  }

  void take_port(size_t end, const PortRef& port) {
    found_.ends[end] = port;
    if (!port.node->is_switch()) taken_ports_.insert(port);
  }

  // Leaves the end open if the label does not say which of an adapter's ports it is.
  void take_port_of(size_t end, const PortList& ports) {
    if (ports.empty()) return;
    const PortRef& first = ports[0]->self;
    if (first.node->is_switch()) {
      const unsigned count = ports.back()->self.port;
      const auto number = switch_port_number(label_of(end), count);
      if (!number) {
        fail("{}: the switch {} has no port \"{}\"; give a number from 1 to {}", row_of(end),
             printable(first.node->name), printable(label_of(end)), count);
      }
      return take_port(end, {first.node, *number, first.guid});
    }
    const auto number = HostPortLabel::parse(label_of(end)).number;
    if (!number || *number == 0) return;
    const Port* port = find_port(ports_, {first.node, *number});
    take_port(end, port != nullptr ? port->self : PortRef{first.node, *number});
  }

  void take_ports_of_found_nodes() {
    for (const size_t end : open_ends()) {
      if (const PortList* ports = nodes_[planned_end(plan_, end).node]) take_port_of(end, *ports);
    }
  }

  void find_by_name() {
    // Namesakes in the plan are told apart by their GUIDs.
    std::unordered_map<const PortList*, size_t> claims;
    std::vector<const PortList*> named;
    for (const PlannedNode& node : plan_.nodes) ++claims[named.emplace_back(&index_.named(node.name))];
    for (size_t node = 0; node < named.size(); ++node) {
      const PortList& ports = *named[node];
      if (ports.empty() || (claims[&ports] > 1 && plan_.nodes[node].guid)) continue;
      taken_nodes_.insert(ports[0]->self.node->guid);
      nodes_[node] = &ports;
    }
    take_ports_of_found_nodes();
    for (const size_t end : open_ends()) {
      const auto [adapter, number] = HostPortLabel::parse(label_of(end));
      if (adapter.empty()) continue;
      const PortList& ports = index_.named(node_of(end).name + ' ' + adapter);
      if (!ports.empty()) taken_nodes_.insert(ports[0]->self.node->guid);
      take_port_of(end, ports);
      if (!found_.ends[end] && ports.size() == 1) take_port(end, ports[0]->self);
    }
  }

  void find_by_guid() {
    for (size_t node = 0; node < nodes_.size(); ++node) {
      const std::optional<Guid> guid = plan_.nodes[node].guid;
      if (nodes_[node] == nullptr && guid) take_node(node, index_.with_guid(*guid));
    }
    take_ports_of_found_nodes();
  }

  // A switch with no name of its own, or with another than the plan's, is known by what is plugged into it.
  bool find_switches_by_place() {
    std::map<size_t, std::map<Guid, size_t>> votes;
    std::map<size_t, size_t> first_ends;
    for (const size_t end : open_ends()) {
      const size_t node = planned_end(plan_, end).node;
      const Port* port = nodes_[node] == nullptr ? in_place_of(end) : nullptr;
      if (port == nullptr || !port->self.node->is_switch() || !node_of(end).is_switch.value_or(true))
        continue;
      const Guid guid = port->self.node->guid;
      if (switch_port_number(label_of(end), index_.with_guid(guid).back()->self.port) != port->self.port)
        continue;
      ++votes[node][guid];
      first_ends.try_emplace(node, end);
    }
    const size_t found_before = taken_nodes_.size();
    for (const auto& [node, its_votes] : votes) {
      const auto winner = majority_of(its_votes);
      if (!winner) continue;
      const PortList& ports = index_.with_guid(winner->first);
      const std::string& name = ports[0]->self.node->name;
      const bool is_namesake = node_key(name) == node_key(plan_.nodes[node].name);
      if (is_namesake || is_nameless(name) || winner->second >= kLeastVotes) take_node(node, ports);
      if (nodes_[node] != nullptr && !is_namesake)
        remark(first_ends[node],
               "is on a switch that has another name in the fabric, and was found by its cables");
    }
    take_ports_of_found_nodes();
    return taken_nodes_.size() > found_before;
  }

  bool is_free(const Port& port) const {
    return !port.self.node->is_switch() && !taken_ports_.contains(port.self);
  }

  // The adapter as the plan calls it, which may be a name such as ib0 that the fabric does not show.
  std::string adapter_of(size_t end) const {
    const std::string adapter = HostPortLabel::parse(label_of(end)).adapter;
    return adapter.empty() ? name_key(adapter_name(node_of(end).name)) : adapter;
  }

  // Whether the port is on the right host, and nothing in the plan says that it is the wrong one.
  bool may_be(size_t end, const Port& port) const {
    const std::string& name = port.self.node->name;
    if (const PortList* ports = nodes_[planned_end(plan_, end).node])
      return is_free(port) && port.self.node == (*ports)[0]->self.node;
    if (!is_free(port) || std::ranges::count(index_.of_host(node_of(end).name), &port) == 0) return false;
    const std::string planned = adapter_of(end);
    const std::string actual = name_key(adapter_name(name));
    return planned.empty() || planned == actual || name_stem(planned) != name_stem(actual);
  }

  PortList candidates_for(size_t end) const {
    const PortList* of_node = nodes_[planned_end(plan_, end).node];
    PortList ports = of_node != nullptr ? *of_node : index_.of_host(node_of(end).name);
    std::erase_if(ports, [&](const Port* port) { return !may_be(end, *port); });
    return ports;
  }

  static AdapterPort adapter_port(const Port& port) {
    return {name_key(adapter_name(port.self.node->name)), port.self.port};
  }
  std::string kind_of(size_t end) const {
    return fmt::format("{} {} {}", name_stem(host_key(node_of(end).name)),
                       name_key(adapter_name(node_of(end).name)), name_key(label_of(end)));
  }

  // A label such as ib0 or 2 means the port that it means on most hosts of the kind.
  std::map<std::string, AdapterPort> usual_meanings() const {
    std::map<std::string, std::map<AdapterPort, size_t>> votes;
    for (const size_t end : open_ends()) {
      const Port* port = in_place_of(end);
      if (port != nullptr && !label_of(end).empty() && may_be(end, *port))
        ++votes[kind_of(end)][adapter_port(*port)];
    }
    std::map<std::string, AdapterPort> meanings;
    for (const auto& [kind, its_votes] : votes) {
      const auto winner = majority_of(its_votes);
      if (winner && winner->second >= kLeastVotes) meanings[kind] = winner->first;
    }
    return meanings;
  }

  void find_host_port_by_place(size_t end) {
    const Port* port = in_place_of(end);
    if (port == nullptr || !is_free(*port)) return;
    const std::string& planned = node_of(end).name;
    const bool is_unclaimed =
        nodes_[planned_end(plan_, end).node] == nullptr && !taken_nodes_.contains(port->self.node->guid);
    if (may_be(end, *port)) {
      if (!label_of(end).empty() && !index_.is_shared(port->self.node->name) &&
          index_.of_host(planned).size() > 1)
        remark(end, "names no adapter that the host shows, so any adapter of the host passes there");
    } else if (!is_unclaimed || planned.empty() ||
               !(is_nameless(planned) || is_nameless(port->self.node->name))) {
      return;
    } else if (!is_nameless(planned)) {
      remark(end, "is taken to be the adapter in its place, which its host has not named");
    }
    take_port(end, port->self);
  }

  void find_host_ports() {
    const auto meanings = usual_meanings();
    for (const size_t end : open_ends()) {
      const auto meaning = meanings.find(kind_of(end));
      if (meaning == meanings.end()) continue;
      for (const Port* port : candidates_for(end)) {
        if (adapter_port(*port) == meaning->second && !index_.is_shared(port->self.node->name))
          take_port(end, port->self);
      }
    }
    for (const size_t end : open_ends()) find_host_port_by_place(end);
    // An end that is still open takes its host's only remaining port, which must be miswired.
    for (const size_t end : open_ends()) {
      const auto ports = candidates_for(end);
      if (ports.size() == 1 && !meanings.contains(kind_of(end))) take_port(end, ports[0]->self);
    }
  }

  PlannedAdapter planned_adapter(size_t end) const {
    const std::optional<Guid> guid = node_of(end).guid;
    const Port* in_place = in_place_of(end);
    const PortList none;
    const PortList& of_guid = guid ? index_.with_guid(*guid) : none;
    const bool is_elsewhere = !of_guid.empty() && std::ranges::count(of_guid, in_place) == 0;
    return {end, adapter_of(end), is_elsewhere ? of_guid.front() : in_place, !of_guid.empty()};
  }

  void undo_renumbering() {
    std::map<std::string, std::vector<size_t>> by_host;
    std::set<std::string> in_doubt;
    for (size_t end = 0; end < found_.ends.size(); ++end) {
      const std::optional<PortRef>& found = found_.ends[end];
      if (found && found->node->is_switch()) continue;
      const std::string host = host_key(node_of(end).name);
      by_host[host].push_back(end);
      if (!found && !host.empty()) in_doubt.insert(host);
    }
    for (const std::string& host : in_doubt) {
      std::vector<PlannedAdapter> adapters;
      for (const size_t end : by_host[host]) adapters.push_back(planned_adapter(end));
      if (!were_renumbered(host, adapters)) continue;
      for (const PlannedAdapter& adapter : adapters)
        found_.ends[adapter.end] =
            adapter.found != nullptr ? std::optional(adapter.found->self) : std::nullopt;
    }
  }

  const CablingPlan& plan_;
  const Ports& ports_;
  const Directory& index_;
  std::vector<const PortList*> nodes_;  // for each of the plan's; null until it is found
  FoundEnds found_;
  std::unordered_set<Guid> taken_nodes_;
  std::set<PortRef> taken_ports_;  // of adapters
  std::map<std::string_view, std::vector<size_t>> doubts_;
};

}  // namespace

FoundEnds find_planned_ends(const CablingPlan& plan, const Ports& ports, const Directory& index) {
  return PlanSearch(plan, ports, index).run();
}

}  // namespace pmad
