#include "audit/credit_loops.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "audit/cycles.hpp"
#include "audit/rules.hpp"
#include "base/text.hpp"

namespace pmad {
namespace {

// The subnet administrator is asked for each.
constexpr size_t kMostSuspectPaths = 20'000;

// Cycles of exits, with all VLs taken as one. A credit loop is among them.
class PortCycles {
 public:
  PortCycles(const RouteGraph& graph, const RouteUse& use)
      : graph_(graph), use_(use), edges_(graph.exits.size()) {
    for (uint32_t exit = 0; exit < edges_.size(); ++exit) {
      if (use.next_ports[exit].none()) continue;
      const RouteGraph::Switch& next = graph.switches[graph.exits[exit].to_switch];
      for (uint32_t port = 1; port < next.exit_count; ++port) {
        if (use.next_ports[exit][port]) edges_[exit].push_back(next.first_exit + port);
      }
    }
    keep_cycles(edges_);
    shortest = shortest_cycle(edges_);
    if (shortest.empty()) return;
    has_all_paths = add_all_paths();
    if (!has_all_paths) add_paths_of_shortest();
  }

  std::vector<uint32_t> shortest;
  std::vector<SuspectPath> paths;
  bool has_all_paths = true;  // or one for each step of the shortest cycle

 private:
  // Calls `take` with the exits of each route that arrives, until it returns false.
  bool for_each_route(const auto& take) const {
    std::map<uint32_t, std::set<uint32_t>> cut_off;
    for (const auto& [defect, losses] : use_.defects) {
      for (const auto& [leaves, destinations] : losses) {
        for (const uint32_t lost : destinations) cut_off[lost].insert(leaves.begin(), leaves.end());
      }
    }
    for (uint32_t number = 0; number < graph_.destinations.size(); ++number) {
      const RouteGraph::Destination& destination = graph_.destinations[number];
      const std::set<uint32_t>& lost = cut_off[number];
      for (const uint32_t leaf : graph_.leaves) {
        if (graph_.sends_to(leaf, destination) && !lost.contains(leaf) &&
            !take(leaf, destination.lid, graph_.path(leaf, destination)))
          return false;
      }
    }
    return true;
  }

  bool is_edge(uint32_t from, uint32_t to) const { return std::ranges::binary_search(edges_[from], to); }

  void add_path(uint32_t host, Lid to, const std::vector<uint32_t>& exits) {
    SuspectPath& path = paths.emplace_back(SuspectPath{graph_.hosts[host].port, to});
    const Port* before = path.from;
    for (const uint32_t exit : exits) {
      const Port* port = graph_.exits[exit].port;
      if (!edges_[exit].empty()) path.hops.push_back({before->peer.value_or(before->self).port, port});
      before = port;
    }
  }

  bool add_all_paths() {
    const auto is_step = [&](uint32_t from, uint32_t to) { return is_edge(from, to); };
    return for_each_route([&](uint32_t leaf, Lid to, const std::vector<uint32_t>& exits) {
      if (std::ranges::adjacent_find(exits, is_step) == exits.end()) return true;
      for (const uint32_t host : graph_.switches[leaf].hosts) add_path(host, to, exits);
      return paths.size() <= kMostSuspectPaths;
    });
  }

  void add_paths_of_shortest() {
    paths.clear();
    std::set<std::pair<uint32_t, uint32_t>> steps;
    for (size_t hop = 0; hop < shortest.size(); ++hop)
      steps.emplace(shortest[hop], shortest[(hop + 1) % shortest.size()]);
    for_each_route([&](uint32_t leaf, Lid to, const std::vector<uint32_t>& exits) {
      size_t taken = 0;
      for (size_t hop = 1; hop < exits.size(); ++hop) taken += steps.erase({exits[hop - 1], exits[hop]});
      if (taken > 0) add_path(graph_.switches[leaf].hosts.front(), to, exits);
      return !steps.empty();
    });
  }

  const RouteGraph& graph_;
  const RouteUse& use_;
  Successors edges_;  // by exit
};

std::optional<uint8_t> sl_of(const SuspectPath& path) {
  if (!path.from->setup) return std::nullopt;
  const std::vector<PathLevel>& levels = path.from->setup->path_levels;
  const auto found = std::ranges::lower_bound(levels, path.to, {}, &PathLevel::to);
  return found != levels.end() && found->to == path.to ? std::optional(found->sl) : std::nullopt;
}

std::optional<uint8_t> vl_at(const SuspectPath::Hop& hop, std::optional<uint8_t> sl) {
  if (hop.exit->settings && hop.exit->settings->vls == 1) return 0;
  if (!sl || !hop.exit->setup) return std::nullopt;
  const std::vector<VlMapping>& mappings = hop.exit->setup->vl_mappings;
  const auto found = std::ranges::find(mappings, hop.in_port, &VlMapping::in_port);
  return found != mappings.end() ? std::optional(vl_of(found->vls, *sl)) : std::nullopt;
}

// A vertex for each port and VL.
struct VlGraph {
  explicit VlGraph(const std::vector<SuspectPath>& paths) {
    for (const SuspectPath& path : paths) add(path);
  }

  void add(const SuspectPath& path) {
    const std::optional<uint8_t> sl = sl_of(path);
    uint32_t before = RouteGraph::kNone;
    bool is_known = true;
    for (const SuspectPath::Hop& hop : path.hops) {
      const std::optional<uint8_t> vl = vl_at(hop, sl);
      if (vl == kDroppingVl) break;
      is_known &= vl.has_value();
      const uint32_t vertex = vl ? number_of(hop.exit, *vl) : RouteGraph::kNone;
      if (before != RouteGraph::kNone && vl && std::ranges::count(edges[before], vertex) == 0)
        edges[before].push_back(vertex);
      before = vertex;
    }
    if (!is_known) ++(sl ? paths_without_vls : paths_without_sl);
  }

  uint32_t number_of(const Port* port, uint8_t vl) {
    const auto [entry, is_new] = numbers.try_emplace({port, vl}, vertices.size());
    if (is_new) vertices.push_back(entry->first);
    edges.resize(vertices.size());
    return entry->second;
  }

  std::map<std::pair<const Port*, uint8_t>, uint32_t> numbers;
  std::vector<std::pair<const Port*, uint8_t>> vertices;
  Successors edges;
  size_t paths_without_sl = 0;
  size_t paths_without_vls = 0;
};

std::string doubt_about(const VlGraph& lanes, const PortCycles& cycles) {
  if (lanes.paths_without_sl > 0)
    return "the subnet administrator gave no SL for " + counted(lanes.paths_without_sl, "path");
  if (lanes.paths_without_vls > 0)
    return "the VLs of " + counted(lanes.paths_without_vls, "path") + " were not read";
  return cycles.has_all_paths ? "" : "the paths use several VLs and are too many to ask for";
}

void add_loop(Audit& audit, Severity severity, std::string detail, PortList exits) {
  std::ranges::rotate(exits,
                      std::ranges::min_element(exits, natural_less, [](const Port* port) -> std::string_view {
                        return port->self.node->name;
                      }));
  SubnetEvidence evidence;
  for (const Port* exit : exits) evidence.ports.push_back(audit.name_of(exit->self));
  audit.add("credit loop",
            {.kind = "credit_loop"_kind,
             .severity = severity,
             .count = exits.size(),
             .detail = std::move(detail),
             .subnet = std::move(evidence)},
            exits);
}

}  // namespace

std::vector<SuspectPath> suspect_paths(const FabricSnapshot& snapshot) {
  const RouteGraph graph(snapshot);
  return PortCycles(graph, follow_all_routes(graph)).paths;
}

void check_credit_loops(Audit& audit, const RouteGraph& graph, const RouteUse& use) {
  const PortCycles cycles(graph, use);
  const VlGraph lanes(cycles.paths);
  PortList exits;
  std::set<unsigned> vls;
  for (const uint32_t vertex : shortest_cycle(lanes.edges)) {
    exits.push_back(lanes.vertices[vertex].first);
    vls.insert(lanes.vertices[vertex].second);
  }
  if (!exits.empty())
    return add_loop(audit, Severity::fault, fmt::format("VL {}", fmt::join(vls, " and ")), exits);
  std::string doubt = doubt_about(lanes, cycles);
  for (const uint32_t exit : cycles.shortest) exits.push_back(graph.exits[exit].port);
  if (!doubt.empty()) add_loop(audit, Severity::unknown, std::move(doubt), exits);
}

}  // namespace pmad
