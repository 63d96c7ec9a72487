#include "assess/accepted_rates.hpp"

#include <algorithm>

namespace pmad {
namespace {

bool runs_as_planned(const SeenLink& link) {
  return link.rate && link.expected.size() == 1 && link.expected[0].source == ExpectedRate::Source::planned &&
         link.expected[0].gbps == link.rate->gbps();
}

}  // namespace

WallTime accepted_from(const Finding& slow, const PortRef& port, std::span<const Dated<SeenLink>> links,
                       const Comments& comments, bool is_present) {
  if (slow.kind != "rate"_kind || !slow.expected) return WallTime::max();
  const std::optional<PortRef>& peer = links.front().value.peer;
  const bool is_kept_in_the_past = !is_present && slow.expected->source <= ExpectedRate::Source::earlier;
  for (const Comment& comment : comments) {
    if (comment.accepts(port, peer, slow.rate)) return is_kept_in_the_past ? comment.written : WallTime();
  }
  const auto clears_it = [&](const Dated<SeenLink>& later) {
    return later.value.peer == peer && later.value.rate == slow.rate && runs_as_planned(later.value);
  };
  return !is_kept_in_the_past && std::ranges::any_of(links, clears_it) ? WallTime() : WallTime::max();
}

}  // namespace pmad
