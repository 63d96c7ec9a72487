#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "audit/rules.hpp"
#include "base/text.hpp"

namespace pmad {
namespace {

constexpr size_t kLongestSubjectName = 60;

// The destinations that each set of leaves cannot reach.
using Losses = std::map<std::vector<uint32_t>, std::vector<uint32_t>>;

std::string where_to(const Audit& audit, const RouteGraph& graph, const RouteDefect& defect) {
  using End = TracedPath::End;
  if (defect.port == kNoRoute) return "nowhere";
  if (defect.port == 0) return "to itself";
  const std::string port = fmt::format("to port {}", defect.port);
  if (defect.end == End::no_route) return port + ", which it does not have";
  if (defect.end == End::loop) return port + " and round a loop";
  const Port& exit = *graph.exits[graph.switches[defect.at].first_exit + defect.port].port;
  if (defect.end == End::wrong_node && exit.peer)
    return port + ", which leads to " + audit.name_of(*exit.peer->node);
  return port + (exit.is_up() ? ", whose link is not active" : ", which has no link");
}

std::set<uint32_t> destinations_in(const Losses& losses) {
  std::set<uint32_t> all;
  for (const auto& [leaves, destinations] : losses) all.insert(destinations.begin(), destinations.end());
  return all;
}

void describe_losses(SubnetFinding& found, const PortNames& name_of, const RouteGraph& graph,
                     const Losses& losses) {
  const std::set<uint32_t> destinations = destinations_in(losses);
  std::set<uint32_t> sources;
  PortList targets;
  for (const auto& [leaves, lost] : losses) {
    Cut& cut = found.cuts.emplace_back();
    const uint32_t only_target = lost.size() == 1 ? graph.destinations[lost.front()].host : RouteGraph::kNone;
    for (const uint32_t leaf : leaves) {
      cut.leaves.push_back(graph.switches[leaf].first_port->self.whole_node());
      std::ranges::remove_copy(graph.switches[leaf].hosts, std::inserter(sources, sources.end()),
                               only_target);
    }
    for (const uint32_t destination : lost) {
      targets.push_back(graph.hosts[graph.destinations[destination].host].port);
      if (cut.targets.empty() || cut.targets.back() != targets.back()->self)
        cut.targets.push_back(targets.back()->self);
    }
  }
  const bool is_one_adapter = std::ranges::count(targets, targets.front()) == std::ssize(targets);
  PortList senders;
  for (const uint32_t host : sources) senders.push_back(graph.hosts[host].port);
  found.finding.count = destinations.size();
  found.finding.subnet = {
      .hosts = owners_of(senders),
      .targets = is_one_adapter ? name_of(*targets.front()->self.node) : owners_of(targets),
      .lid = graph.destinations[*destinations.begin()].lid};
}

// A LID that the subnet manager has left out is missing on every leaf.
void add_holes(Audit& audit, const RouteGraph& graph, const RouteUse& use,
               const std::vector<RouteDefect>& holes) {
  const Finding finding{.kind = "unreachable"_kind, .severity = Severity::fault, .detail = "nowhere"};
  if (holes.size() == 1)
    return describe_losses(audit.add_at_node(graph.switches[holes[0].at].first_port->self.node, finding),
                           audit.name_of, graph, use.defects.at(holes[0]));
  PortList switches;
  std::map<uint32_t, std::set<uint32_t>> leaves_by_destination;
  for (const RouteDefect& hole : holes) {
    switches.push_back(graph.switches[hole.at].first_port);
    for (const auto& [leaves, destinations] : use.defects.at(hole)) {
      for (const uint32_t lost : destinations)
        leaves_by_destination[lost].insert(leaves.begin(), leaves.end());
    }
  }
  Losses losses;
  for (const auto& [lost, leaves] : leaves_by_destination)
    losses[{leaves.begin(), leaves.end()}].push_back(lost);
  describe_losses(audit.add(shortened(owners_of(switches), kLongestSubjectName), finding), audit.name_of,
                  graph, losses);
}

}  // namespace

void check_reachability(Audit& audit, const RouteGraph& graph, const RouteUse& use) {
  PortList unread;
  std::map<std::set<uint32_t>, std::vector<RouteDefect>> holes;
  for (const auto& [defect, losses] : use.defects) {
    const Port* at = graph.switches[defect.at].first_port;
    if (defect.end == TracedPath::End::not_read) {
      // A port that discovery could not look beyond has a finding of its own.
      if (defect.port == kNoRoute) unread.push_back(at);
    } else if (defect.port == kNoRoute) {
      holes[destinations_in(losses)].push_back(defect);
    } else {
      const Finding finding{
          .kind = "unreachable"_kind, .severity = Severity::fault, .detail = where_to(audit, graph, defect)};
      describe_losses(audit.add_at_node(at->self.node, finding), audit.name_of, graph, losses);
    }
  }
  for (const auto& [destinations, alike] : holes) add_holes(audit, graph, use, alike);
  if (!unread.empty())
    audit.add("forwarding tables",
              {.kind = "not_checked"_kind, .subnet = SubnetEvidence{.hosts = owners_of(unread)}});
}

}  // namespace pmad
