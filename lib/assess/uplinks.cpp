#include "assess/uplinks.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace pmad {
namespace {

struct LeafUplinks {
  size_t cabled = 0;
  size_t working = 0;
  bool has_hosts = false;
  bool has_the_jobs_hosts = false;
  bool is_left = false;  // the job may use one of its uplinks
};

std::map<PortRef, LeafUplinks> leaves_at(const Timeline& timeline, const ScopedLinks& links, WallTime time) {
  std::map<PortRef, LeafUplinks> leaves;
  for (const auto& [port, past] : timeline.ports) {
    const SeenLink& link = past.link_at(time);
    if (!port.node->is_switch() || !link.peer || link.peer->node->is_aggregation()) continue;
    LeafUplinks& leaf = leaves[port.whole_node()];
    if (link.peer->node->is_switch()) {
      ++leaf.cabled;
      leaf.working += link.is_away() ? 0 : 1;
      leaf.is_left |= links.includes(port);
    } else {
      leaf.has_hosts = true;
      leaf.has_the_jobs_hosts |= links.includes(port);
    }
  }
  std::erase_if(leaves, [](const auto& entry) { return !entry.second.has_hosts; });
  return leaves;
}

// 0 unless most leaves have as many.
size_t usual_uplinks(const std::map<PortRef, LeafUplinks>& leaves) {
  std::map<size_t, size_t> counts;
  for (const auto& [node, leaf] : leaves) {
    if (2 * ++counts[leaf.cabled] > std::max<size_t>(leaves.size(), 2)) return leaf.cabled;
  }
  return 0;
}

}  // namespace

std::vector<FabricEvent> uplink_shortages(const Timeline& timeline, const ScopedLinks& links, Period job) {
  if (links.hosts.empty()) return {};
  const WallTime start = std::max(job.since, timeline.first_round());
  const std::map<PortRef, LeafUplinks> leaves = leaves_at(timeline, links, start);
  const size_t of_most = usual_uplinks(leaves);
  std::map<std::pair<size_t, size_t>, std::vector<std::string>> by_counts;
  for (const auto& [node, leaf] : leaves) {
    const size_t usual = std::max(leaf.cabled, of_most);
    if (leaf.has_the_jobs_hosts && leaf.is_left && leaf.working < usual)
      by_counts[{leaf.working, usual}].push_back(short_name(*timeline.port_at(node, start).node));
  }
  std::vector<FabricEvent> events;
  events.reserve(by_counts.size());
  for (auto& [counts, names] : by_counts) {
    events.push_back({.kind = FabricEvent::Kind::uplinks,
                      .when = {start, start},
                      .count = counts.first,
                      .leaves = std::move(names),
                      .usual = counts.second});
  }
  return events;
}

}  // namespace pmad
