#include "assess/doubtful_downs.hpp"

#include <algorithm>
#include <map>
#include <optional>

#include "assess/link_losses.hpp"
#include "judge/link_downs.hpp"
#include "judge/measures.hpp"

namespace pmad {
namespace {

// The link-downs that have no cause yet.
using OpenDowns = std::map<PortRef, std::vector<Rise>>;

// Empty for a flap.
std::optional<DownCause> cause_of(const Timeline& timeline, const PortCounts& counts, const PortRef& port,
                                  const Rise& rise, const OpenDowns& downs) {
  const PortTimeline& past = timeline.past_of(port);
  const SeenLink& link = past.link_read_at(rise.last);
  const Period round = rise.period();
  // Something came and went at a port that has no known cable.
  if (!link.peer) return link.state == LinkState::down ? DownCause::restart : DownCause::unknown;

  const PortRef& far = *link.peer;
  const auto of_far = downs.find(far);
  if (of_far != downs.end() &&
      !rises_overlapping(of_far->second, {round.since - kReadingSkew, round.until + kReadingSkew}).empty())
    return std::nullopt;
  if (link.state == LinkState::down) return DownCause::seen_down;
  if (has_counted(counts, port, far, kDownsForBadSignal, round)) return std::nullopt;

  const bool has_errors = std::max(error_level(counts, port, round), error_level(counts, far, round)) > 1;
  const Period hours{round.since - 1h, round.until + 1h};
  const bool are_many = sum_in(rises_overlapping(downs.at(port), hours), hours).possible > kDownsPerBoot;
  const bool far_went_on = counts_link_downs(timeline.past_of(far), round);
  // If a round saw the link down, that has been reported as a fault already.
  const bool was_seen =
      std::ranges::any_of(held_in(past.links, round), [](const auto& one) { return one.value.is_away(); });
  const bool is_flap = far_went_on ? has_errors || are_many || was_seen : has_errors && are_many;
  return is_flap ? std::nullopt : std::optional(DownCause::unknown);
}

}  // namespace

void add_doubtful_downs(const Timeline& timeline, PortCounts& counts) {
  OpenDowns open;
  for (const auto& [port, facts] : counts) {
    // A listed host's switch cannot be read.
    if (!port.node->is_listed() && !link_downs_of(counts, port).empty())
      open[port] = sort_link_downs(facts).flaps;
  }
  for (const auto& [port, downs] : open) {
    for (const Rise& rise : downs) {
      if (const auto cause = cause_of(timeline, counts, port, rise, open))
        counts[port].add_cause({rise, *cause});
    }
  }
}

}  // namespace pmad
