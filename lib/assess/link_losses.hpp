// The times at which one link was lost, by what rounds saw of it and by what its ends counted.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "model/timeline.hpp"

namespace pmad {

// Its near end is the port that was asked about.
struct LinkLoss {
  PortRef near;
  PortRef far;
  Period went;
  // From the round before the first that saw it down or in Init, to the last such round.
  std::optional<Period> seen;
  std::optional<WallTime> up;  // when it was first seen up again, active or not
  WallTime back;               // when it was seen active or lost again, or the last round
  Millis away{};               // a lower bound on how long it was down
  bool lasts = false;
  bool is_first = false;                   // the near end is new, and this is its link coming up
  bool took_over = false;                  // it replaced a node whose link was active in the round before
  bool is_replaced = false;                // a new node has taken the near end's place
  bool began_again = false;                // the near end's counters restarted from zero
  bool is_pending = false;                 // whether they restarted is not known yet, or cannot be told
  std::array<std::vector<Rise>, 2> downs;  // by Side

  // False if discovery may merely have failed to reach the link.
  bool is_certain() const { return seen || !downs[0].empty() || !downs[1].empty(); }
  uint64_t downs_at(Side side) const;
  // By the far end.
  bool was_counted_as_it_went() const;
  Period period() const { return {went.since, back}; }
};

// Oldest first. It leaves out those that ended before `since`, and knows only the link-downs in `counts`.
std::vector<LinkLoss> losses_of(const Timeline& timeline, const PortCounts& counts, const PortRef& port,
                                WallTime since);

// Those of a port's losses that overlap the period.
template <typename Loss>
std::span<Loss> losses_in(std::span<Loss> losses, Period period) {
  const auto first =
      std::ranges::partition_point(losses, [&](const Loss& loss) { return loss.back <= period.since; });
  return {first, std::find_if(first, losses.end(),
                              [&](const Loss& loss) { return loss.went.since >= period.until; })};
}

// The ends of a link, and the links of a node, are read at different times. So one moment can show in a round
// or in the one after it.
inline constexpr Millis kReadingSkew = 30s;
bool are_adjacent(Period a, Period b);
bool are_one_round(Period a, Period b);

// Empty if the port has counted none.
const std::vector<Rise>& rises_of(const PortCounts& counts, const PortRef& port, std::string_view counter);
const std::vector<Rise>& link_downs_of(const PortCounts& counts, const PortRef& port);
// Whether either end counted some of it in that round.
bool has_counted(const PortCounts& counts, const PortRef& near, const PortRef& far, std::string_view counter,
                 Period round);
// The link errors that the port counted in that round, where 1 is as many as an hour allows.
double error_level(const PortCounts& counts, const PortRef& port, Period round);
// Whether a link-down in the period would have shown in the port's counter.
bool counts_link_downs(const PortTimeline& past, Period period);

}  // namespace pmad
