#include "model/comment.hpp"

#include <algorithm>

#include "model/name_forms.hpp"
#include "model/watched_time.hpp"

namespace pmad {

bool Comment::covers(const Node& node) const {
  return is(Kind::downtime) && (nodes.contains(node.guid) || machines.contains(machine_key(node)));
}

bool Comment::accepts(const PortRef& near, const std::optional<PortRef>& far,
                      std::optional<LinkRate> seen) const {
  const auto is_an_end = [&](const PortRef& end) { return ends.contains({end.node->guid, end.port}); };
  return is(Kind::rate) && rate == seen && is_an_end(near) && far && is_an_end(*far);
}

std::string machine_key(const Node& node) {
  if (is_nameless(node.name)) return "";
  return node.is_switch() ? node_key(node.name) : host_key(node.name);
}

std::vector<Period> downtimes_of(const Comments& comments, const std::vector<NodePtr>& nodes) {
  std::vector<Period> periods;
  for (const Comment& comment : comments) {
    if (std::ranges::any_of(nodes, [&](const NodePtr& node) { return comment.covers(*node); }))
      periods.push_back(comment.when);
  }
  return joined(std::move(periods));
}

}  // namespace pmad
