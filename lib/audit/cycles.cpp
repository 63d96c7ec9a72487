#include "audit/cycles.hpp"

#include <algorithm>
#include <cstddef>
#include <utility>

namespace pmad {
namespace {

// Marks each vertex that no cycle leads to.
std::vector<bool> without_a_cycle_before(const Successors& graph) {
  std::vector<size_t> edges_in(graph.size());
  for (const auto& successors : graph) {
    for (const uint32_t next : successors) ++edges_in[next];
  }
  std::vector<uint32_t> free;
  for (uint32_t vertex = 0; vertex < graph.size(); ++vertex) {
    if (edges_in[vertex] == 0) free.push_back(vertex);
  }
  std::vector<bool> is_free(graph.size());
  for (size_t done = 0; done < free.size(); ++done) {
    is_free[free[done]] = true;
    for (const uint32_t next : graph[free[done]]) {
      if (--edges_in[next] == 0) free.push_back(next);
    }
  }
  return is_free;
}

// Searches breadth first, among the higher vertices, for a cycle of fewer than `limit` edges.
std::vector<uint32_t> cycle_from(const Successors& graph, uint32_t start, size_t limit,
                                 std::vector<uint32_t>& seen_from) {
  struct Visit {
    uint32_t vertex = 0;
    size_t parent = 0;
    size_t length = 1;
  };
  std::vector<Visit> visits{{start}};
  for (size_t index = 0; index < visits.size() && visits[index].length < limit; ++index) {
    const Visit visit = visits[index];
    for (const uint32_t next : graph[visit.vertex]) {
      if (next > start && std::exchange(seen_from[next], start) != start)
        visits.push_back({next, index, visit.length + 1});
      if (next != start) continue;
      std::vector<uint32_t> cycle(visit.length);
      for (size_t at = index, place = cycle.size(); place > 0; at = visits[at].parent)
        cycle[--place] = visits[at].vertex;
      return cycle;
    }
  }
  return {};
}

}  // namespace

void keep_cycles(Successors& graph) {
  const std::vector<bool> is_before = without_a_cycle_before(graph);
  Successors reversed(graph.size());
  for (uint32_t vertex = 0; vertex < graph.size(); ++vertex) {
    if (is_before[vertex]) graph[vertex].clear();
    for (const uint32_t next : graph[vertex]) reversed[next].push_back(vertex);
  }
  const std::vector<bool> is_after = without_a_cycle_before(reversed);
  for (auto& successors : graph) std::erase_if(successors, [&](uint32_t next) { return is_after[next]; });
}

std::vector<uint32_t> shortest_cycle(Successors graph) {
  keep_cycles(graph);
  std::vector<uint32_t> shortest;
  std::vector<uint32_t> seen_from(graph.size(), UINT32_MAX);
  for (uint32_t start = 0; start < graph.size(); ++start) {
    if (graph[start].empty()) continue;
    std::vector<uint32_t> cycle =
        cycle_from(graph, start, shortest.empty() ? SIZE_MAX : shortest.size(), seen_from);
    if (!cycle.empty()) shortest = std::move(cycle);
  }
  return shortest;
}

}  // namespace pmad
