#include "assess/link_losses.hpp"

#include <algorithm>
#include <ranges>
#include <span>

#include "judge/measures.hpp"

namespace pmad {
namespace {

Millis shared_time(Period a, Period b) { return std::min(a.until, b.until) - std::max(a.since, b.since); }

class LossFinder {
 public:
  LossFinder(const Timeline& timeline, const PortCounts& counts, const PortRef& port)
      : timeline_(timeline), counts_(counts), port_(port), past_(timeline.past_of(port)) {}

  std::vector<LinkLoss> find(WallTime since) {
    add_seen(since);
    std::vector<PortRef> peers;
    for (const auto& [when, link] : held_in(past_.links, {since, WallTime::max()})) {
      if (link.peer && std::ranges::count(peers, *link.peer) == 0) peers.push_back(*link.peer);
    }
    for (const PortRef& peer : peers) {
      add_counted(peer, Side::far);
      add_counted(peer, Side::near);
    }
    join_counted_to_seen();
    for (const Period& restart : past_.restarts) add_restart(restart);
    for (LinkLoss& loss : losses_) loss.is_pending = is_pending(loss);
    // A port that was lost again before it could be read tells of both losses at once.
    for (size_t next = losses_.size(); next-- > 1;) {
      LinkLoss& loss = losses_[next - 1];
      if (!loss.seen || past_.link_at(loss.back).state != LinkState::down || loss.lasts) continue;
      loss.began_again |= losses_[next].began_again || losses_[next].is_replaced;
      loss.is_pending |= losses_[next].is_pending || losses_[next].lasts;
    }
    return std::move(losses_);
  }

 private:
  using Change = Changes<SeenLink>::const_iterator;

  // The last round that read the port, unless that is the last of all or the port has gone.
  WallTime unread_since() const {
    if (past_.links.empty() || !past_.links.back().value.peer) return WallTime::max();
    const auto newest_first = std::views::reverse(past_.links);
    const auto read = std::ranges::find_if(newest_first, [](const auto& one) { return one.value.is_read; });
    return read == newest_first.begin() ? WallTime::max() : std::prev(read)->when.since;
  }

  bool is_pending(const LinkLoss& loss) const {
    if (loss.lasts || !loss.is_certain()) return false;
    const WallTime last_read = unread_since();
    if (last_read < loss.back) return last_read > loss.went.since - 1h;
    // This applies only to a port that counts link-downs at other times.
    const auto counts = [](const auto& one) { return one.value.counts_link_downs; };
    return loss.seen && past_.link_at(loss.back).peer == loss.far &&
           loss.downs_at(Side::near) < std::max<uint64_t>(loss.downs_at(Side::far), 1) &&
           !counts_link_downs(past_, {loss.back - 1ms, loss.back}) &&
           !past_.link_at(loss.back).saturated[kLinkDowns] &&
           (!past_.links.front().value.is_read || std::ranges::any_of(past_.links, counts));
  }

  // An adapter that answers has an active link, though discovery missed it.
  bool is_active(const SeenLink& link) const {
    return link.state == LinkState::active ||
           (link.state == LinkState::missing && link.is_read && !port_.node->is_switch());
  }

  // Returns the change that ends the loss.
  Change follow(LinkLoss& loss, Change change) const {
    const auto end = past_.links.end();
    for (; change != end && !is_active(change->value) && change->value.peer == loss.far; ++change) {
      if (loss.up && change->value.state == LinkState::down) break;
      if (!loss.seen) loss.went.until = change->when.until;
      if (change->value.state == LinkState::missing) continue;
      const WallTime last = change + 1 == end ? timeline_.last_round() : (change + 1)->when.since;
      loss.seen = {loss.seen.value_or(change->when).since, last};
      if (!loss.up && change->value.is_up()) loss.up = change->when.until;
    }
    if (loss.seen) loss.away = timeline_.time_watched({loss.went.until, loss.seen->until});
    loss.back = change == end ? timeline_.last_round() : change->when.until;
    loss.lasts =
        change == end && !(loss.seen && timeline_.link_at(loss.far, loss.back).state == LinkState::active &&
                           loss.seen->until < loss.back);
    if (loss.lasts) return change;
    if (!loss.seen) loss.went.until = loss.back;
    if (!loss.up) loss.up = loss.back;
    const std::optional<PortRef>& successor = timeline_.link_at(loss.far, loss.back).peer;
    loss.is_replaced =
        successor && successor != port_ && timeline_.link_at(*successor, loss.back - 1ms) == SeenLink{};
    return change;
  }

  void add_seen(WallTime since) {
    for (auto change = past_.links.begin(); change != past_.links.end();) {
      const auto& [when, link] = *change;
      const bool is_first = change == past_.links.begin() && !port_.node->is_switch() && link.is_live() &&
                            when.since >= timeline_.first_round();
      if (!link.peer || (is_active(link) && !is_first)) {
        ++change;
        continue;
      }
      LinkLoss loss{.near = port_, .far = *link.peer, .went = when, .is_first = is_first};
      const SeenLink& far_before = timeline_.link_at(loss.far, when.since);
      loss.took_over = is_first && far_before.is_live() && far_before.is_read;
      change = std::max(follow(loss, change), change + 1);
      if (loss.back >= since) losses_.push_back(std::move(loss));
    }
  }

  // A link-down that no round saw is a loss of its own.
  void add_counted(const PortRef& peer, Side side) {
    const PortRef& end = side == Side::near ? port_ : peer;
    const PortTimeline& past = timeline_.past_of(end);
    std::vector<LinkLoss> unseen;
    for (const Rise& rise : link_downs_of(counts_, end)) {
      if (past.link_read_at(rise.last).peer != (side == Side::near ? peer : port_)) continue;
      const auto holds_it = [&](const LinkLoss& loss) {
        return loss.far == peer &&
               ((loss.seen && rise.last <= loss.back) || are_one_round(rise.period(), loss.period()));
      };
      const auto around = std::views::reverse(losses_in(std::span(losses_), rise.period()));
      const auto latest = std::ranges::find_if(around, holds_it);
      LinkLoss& loss =
          latest != around.end()
              ? *latest
              : unseen.emplace_back(LinkLoss{port_, peer, rise.period(), {}, rise.last, rise.last});
      loss.downs.at(raw(side)).push_back(rise);
      // The link may have gone while it could not be read.
      const SeenLink& before = past.link_at(loss.went.since);
      if (!before.is_read && before.state == LinkState::active)
        loss.went.since = std::min(loss.went.since, rise.first);
    }
    std::ranges::move(unseen, std::back_inserter(losses_));
    std::ranges::stable_sort(losses_, {}, &LinkLoss::back);
  }

  // A round reads the counters after the states, and so may count a link-down that only the next one sees.
  void join_counted_to_seen() {
    std::vector<LinkLoss> joined;
    for (LinkLoss& loss : losses_) {
      const LinkLoss* counted = joined.empty() ? nullptr : &joined.back();
      if (counted != nullptr && !counted->seen && !counted->is_first && counted->downs_at(Side::far) > 0 &&
          loss.seen && !loss.was_counted_as_it_went() && are_adjacent(counted->period(), loss.went)) {
        loss.went.since = std::min(loss.went.since, counted->went.since);
        for (size_t side = 0; side < 2; ++side)
          loss.downs[side].insert(loss.downs[side].begin(), counted->downs[side].begin(),
                                  counted->downs[side].end());
        joined.pop_back();
      }
      joined.push_back(std::move(loss));
    }
    losses_ = std::move(joined);
  }

  void add_restart(Period restart) {
    const std::span around = losses_in(std::span(losses_), restart);
    if (around.empty()) return;
    LinkLoss& loss = *std::ranges::max_element(
        around, {}, [&](const LinkLoss& one) { return shared_time(one.period(), restart); });
    // A port that counted the link-down itself in the round before was cleared, and did not restart for it.
    loss.began_again |= are_one_round(loss.period(), restart) || loss.downs_at(Side::near) == 0;
    // A link that no round saw down is known to be back only once the port has answered again.
    if (loss.began_again && !loss.seen) loss.up = std::max(loss.back, restart.until);
    for (LinkLoss& other : around) other.began_again |= other.seen && other.back == restart.until;
  }

  const Timeline& timeline_;
  const PortCounts& counts_;
  const PortRef& port_;
  const PortTimeline& past_;
  std::vector<LinkLoss> losses_;
};

uint64_t count_in_round(const PortCounts& counts, const PortRef& port, std::string_view counter,
                        Period round) {
  uint64_t count = 0;
  for (const Rise& rise : rises_overlapping(rises_of(counts, port, counter), round)) {
    if (are_one_round(rise.period(), round)) count = saturating_add(count, rise.count);
  }
  return count;
}

}  // namespace

uint64_t LinkLoss::downs_at(Side side) const {
  return sum_in(downs.at(raw(side)), {WallTime(), WallTime::max()}).possible;
}

bool LinkLoss::was_counted_as_it_went() const {
  return std::ranges::any_of(downs[raw(Side::far)],
                             [&](const Rise& rise) { return are_one_round(rise.period(), went); });
}

std::vector<LinkLoss> losses_of(const Timeline& timeline, const PortCounts& counts, const PortRef& port,
                                WallTime since) {
  return LossFinder(timeline, counts, port).find(since);
}

bool are_adjacent(Period a, Period b) { return shared_time(a, b) > -kReadingSkew; }

bool are_one_round(Period a, Period b) { return 2 * shared_time(a, b) > std::min(a.length(), b.length()); }

const std::vector<Rise>& rises_of(const PortCounts& counts, const PortRef& port, std::string_view counter) {
  static const std::vector<Rise> kNone;
  const auto end = counts.find(port);
  const CounterFacts* facts = end != counts.end() ? end->second.find(counter) : nullptr;
  return facts != nullptr ? facts->rises : kNone;
}

const std::vector<Rise>& link_downs_of(const PortCounts& counts, const PortRef& port) {
  return rises_of(counts, port, kCounters[kLinkDowns].name);
}

bool has_counted(const PortCounts& counts, const PortRef& near, const PortRef& far, std::string_view counter,
                 Period round) {
  return count_in_round(counts, near, counter, round) > 0 || count_in_round(counts, far, counter, round) > 0;
}

double error_level(const PortCounts& counts, const PortRef& port, Period round) {
  double level = 0;
  for (const Measure& measure : kMeasures) {
    if (measure.measure_class != MeasureClass::link_error) continue;
    level = std::max(level, static_cast<double>(count_in_round(counts, port, measure.name, round)) /
                                std::max(static_cast<double>(measure.per_hour), 0.5));
  }
  return level;
}

// An end that was read again later has said what it counted meanwhile.
bool counts_link_downs(const PortTimeline& past, Period period) {
  for (auto restart = std::ranges::upper_bound(past.restarts, period.since, {}, &Period::until);
       restart != past.restarts.end() && restart->since < period.until; ++restart) {
    if (are_one_round(*restart, period)) return false;
  }
  const auto held = held_in(past.links, {period.until - 1ms, period.until});
  if (held.empty()) return false;
  const auto later = std::span(&held.back(), std::to_address(past.links.end()));
  const auto read = std::ranges::find_if(later, [](const auto& one) { return one.value.is_read; });
  return read != later.end() && read->value.counts_link_downs;
}

}  // namespace pmad
