#include "judge/link_downs.hpp"

#include <algorithm>

#include "counters/table.hpp"

namespace pmad {
namespace {

// The two ends of a link are read at different times.
constexpr Millis kSameMoment = 30s;

Period moment_of(const Rise& rise) { return {rise.first - kSameMoment, rise.last + kSameMoment}; }

bool restarted_in(const EndFacts& end, Period period) {
  return std::ranges::any_of(end.restarts, [&](const Period& restart) {
    return restart.until > period.since && restart.since <= period.until;
  });
}

const std::vector<Rise>& link_downs_of(const EndFacts& end) {
  static const std::vector<Rise> none;
  const CounterFacts* counter = end.find(kCounters[kLinkDowns].name);
  return counter == nullptr ? none : counter->rises;
}

bool is_restart_of(const EndFacts& other, const EndFacts& end, const Rise& down) {
  const Period moment = moment_of(down);
  // If both ends began again, someone has cleared the fabric's counters.
  if (restarted_in(other, moment) && !restarted_in(end, moment)) return true;
  return other.counts_link_downs &&
         std::ranges::none_of(link_downs_of(other), [&](const Rise& rise) { return rise.overlaps(moment); });
}

}  // namespace

LinkDowns sort_link_downs(const EndFacts& end, const EndFacts* other) {
  LinkDowns downs;
  for (const Rise& down : link_downs_of(end)) {
    if (other == nullptr) {
      downs.flaps.push_back(down);
      continue;
    }
    // A node's own link goes down as it starts.
    const bool is_own_start = restarted_in(end, moment_of(down)) && !restarted_in(*other, moment_of(down));
    if (!is_own_start) (is_restart_of(*other, end, down) ? downs.restarts : downs.flaps).push_back(down);
  }
  return downs;
}

std::vector<Rise> without_restarts(std::vector<Rise> rises, const std::vector<Rise>& restarts,
                                   uint64_t per_restart) {
  for (const Rise& restart : restarts) {
    uint64_t allowed = std::min<uint64_t>(restart.count, UINT32_MAX) * per_restart;
    for (Rise& rise : rises) {
      if (!rise.overlaps(moment_of(restart))) continue;
      const uint64_t excused = std::min(allowed, rise.count);
      rise.count -= excused;
      allowed -= excused;
    }
  }
  std::erase_if(rises, [](const Rise& rise) { return rise.count == 0; });
  return rises;
}

}  // namespace pmad
