#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "audit/rules.hpp"

namespace pmad {
namespace {

// An uplink with more than twice the median, and this many routes more, carries far more than the others.
constexpr uint32_t kLeastExcess = 4;

}  // namespace

// A leaf's uplinks lead to switches with far fewer hosts, so a ring or a torus has none.
void check_balance(Audit& audit, const RouteGraph& graph, const RouteUse& use) {
  for (const uint32_t number : graph.leaves) {
    const RouteGraph::Switch& leaf = graph.switches[number];
    std::vector<std::pair<uint32_t, unsigned>> uplinks;  // the routes over each, and its port
    for (uint32_t exit = leaf.first_exit; exit < leaf.first_exit + leaf.exit_count; ++exit) {
      const uint32_t next = graph.exits[exit].to_switch;
      if (next != RouteGraph::kNone && 4 * graph.switches[next].hosts.size() < leaf.hosts.size())
        uplinks.emplace_back(use.destinations_by_exit[exit], graph.number_of(exit));
    }
    if (uplinks.size() < 2) continue;
    std::ranges::sort(uplinks);
    const uint32_t median = uplinks[(uplinks.size() - 1) / 2].first;
    std::vector<unsigned> idle;
    for (const auto& [routes, port] : uplinks) {
      if (routes == 0) idle.push_back(port);
    }
    const auto [most, busiest] = uplinks.back();
    std::string detail;
    if (!idle.empty() && most >= kLeastExcess) {
      detail = fmt::format("no route leaves by uplink {}, and {} by uplink {}", fmt::join(idle, ","), most,
                           busiest);
    } else if (most > 2 * median && most >= median + kLeastExcess) {
      detail = fmt::format("{} routes leave by uplink {}, and {} or fewer by most", most, busiest, median);
    }
    if (!detail.empty())
      audit.add_at_node(leaf.first_port->self.node, {.kind = "imbalance"_kind,
                                                     .severity = Severity::note,
                                                     .count = most,
                                                     .usual = median,
                                                     .detail = detail});
  }
}

}  // namespace pmad
