#include "history/history.hpp"

#include <algorithm>
#include <utility>

#include "counters/judged.hpp"

namespace pmad {
namespace {

// A sample that is later than this leaves a time that nobody watched.
constexpr Duration kLateBy = 10s;

std::string link_text(const Link& link) {
  if (!link.is_active()) return std::string(kLinkStateNames[raw(link.state)]);
  std::string text = link.rate ? rate_text(*link.rate) : "active";
  return is_unicast(link.lid) ? fmt::format("{}, LID {}", text, link.lid) : text;
}

// Turns the differences between a history and one observation into events, and brings the history up to date.
class Comparison {
 public:
  Comparison(History& history, const Observation& seen)
      : history_(history), seen_(seen), now_(seen.now.time) {}

  std::vector<Event> run(bool with_counters) {
    date_events();
    const uint64_t downs = with_counters ? compare_counters() : 0;
    compare_link(downs);
    history_.observed_at = now_;
    history_.next_due = seen_.next_due;
    history_.interrupted = false;
    history_.clock.note(seen_.now);

    for (const Event& event : events_) history_.record(event);
    std::erase_if(events_, [](const Event& event) { return is_routine(event.topic.counter); });
    std::ranges::sort(events_, happened_before);
    return events_;
  }

 private:
  // What a sample finds is dated by that sample. After a gap, it is dated from the sample that was missed.
  void date_events() {
    dated_ = {now_, now_};
    if (!history_.observed_at || !history_.is_overdue(now_)) return;
    events_.push_back({{EventKind::unwatched}, {std::min(*history_.observed_at + 1ns, now_), now_}});
    dated_ = {.first = std::min(history_.next_due, now_), .last = now_, .unwatched = true};
  }

  void add(Topic topic, std::string detail = {}, uint64_t count = 1) {
    events_.push_back({std::move(topic), {dated_.first, now_, count, dated_.unwatched, std::move(detail)}});
  }

  // Returns how often the link is known to have gone down.
  uint64_t compare_counters() {
    if (std::exchange(history_.totals_id, seen_.totals_id) != seen_.totals_id) history_.baselines.clear();
    history_.shows_errors = !seen_.totals.empty() && !seen_.hides_errors;
    const std::string link_downed(kCounters[kLinkDowns].name);
    uint64_t downs = seen_.port_error_events;
    for (const auto& [name, total] : seen_.totals) {
      if (!takes_threshold(name)) continue;
      const Occurrence increase = advance_baseline(name, total);
      if (name != link_downed) {
        if (increase.count > 0) events_.push_back({{EventKind::errors, name}, increase});
      } else if (increase.count > 0 || !seen_.saturated.contains(name)) {
        downs = increase.count;
      }
    }
    // One witness at a time: two would report the same flap in different samples.
    const auto losses_before = std::exchange(history_.carrier_losses, seen_.carrier_losses);
    if (losses_before && seen_.carrier_losses)
      downs = std::max(*seen_.carrier_losses, *losses_before) - *losses_before;

    const bool is_new_device =
        !ending_after(history_.series_of({EventKind::device_added}), now_ - kLateBy).empty();
    if (!seen_.reset.empty() && !is_new_device)
      add({EventKind::reset}, fmt::to_string(fmt::join(seen_.reset, ", ")));
    const NameSet saturated_before = std::exchange(history_.saturated, seen_.saturated);
    std::erase_if(history_.saturated, is_routine);
    for (const std::string& name : history_.saturated) {
      if (!saturated_before.contains(name)) add({EventKind::saturated, name});
    }
    return downs;
  }

  Occurrence advance_baseline(const std::string& name, uint64_t total) {
    History::Baseline& baseline =
        history_.baselines.try_emplace(name, History::Baseline{total}).first->second;
    Occurrence increase = dated_;
    increase.count = total - std::min(total, baseline.total);
    if (baseline.unreadable_since) {
      increase.first = *baseline.unreadable_since;
      increase.unwatched = true;
    }
    baseline = {total, seen_.unreadable.contains(name) ? std::optional(increase.first) : std::nullopt};
    return increase;
  }

  void compare_link(uint64_t counted_downs) {
    history_.link_unreadable = !seen_.link;
    const std::optional<Link> before = history_.link;
    if (seen_.link) history_.link = seen_.link;
    if (!history_.link) return;
    const Link& link = *history_.link;
    if (before) {
      compare_state(*before, link, counted_downs);
    } else {
      add({EventKind::first_seen}, link_text(link));
    }
    if (!link.is_active()) return;

    const Link last = std::exchange(history_.last_active, link).value_or(link);
    if (link.rate && last.rate && link.rate != last.rate) {
      add({EventKind::rate_changed}, fmt::format("{} to {}", rate_text(*last.rate), rate_text(*link.rate)));
    }
    if (link.lid != last.lid) add({EventKind::lid_changed}, fmt::format("{} to {}", last.lid, link.lid));
    if (link.rate) history_.best_gbps = std::max(history_.best_gbps, link.rate->gbps());
  }

  void compare_state(const Link& before, const Link& link, uint64_t downs) {
    const bool fell = before.is_active() && !link.is_active();
    if (before.is_active()) {
      history_.down_awaits_count = fell && downs == 0;
    } else if (downs > 0 && std::exchange(history_.down_awaits_count, false)) {
      --downs;
    }
    if (fell || downs > 0) add({EventKind::link_down}, {}, std::max<uint64_t>(downs, 1));
    if (link.is_active() && (downs > 0 || !before.is_active())) add({EventKind::link_up}, link_text(link));

    const bool is_missing = link.state == LinkState::missing;
    if (is_missing != (before.state == LinkState::missing)) {
      add({is_missing ? EventKind::device_removed : EventKind::device_added});
    }
  }

  History& history_;
  const Observation& seen_;
  const Time now_;
  Occurrence dated_;
  std::vector<Event> events_;
};

}  // namespace

std::vector<Event> History::observe(const Observation& seen) { return Comparison(*this, seen).run(true); }

std::vector<Event> History::observe_removal(Instant now) {
  const Observation nothing{.now = now, .link = Link{}};
  return Comparison(*this, nothing).run(false);
}

void History::stop_watching(Time now) {
  if (next_due != kNever) next_due = std::min(next_due, now);
}

bool History::is_overdue(Time now) const { return interrupted || now - kLateBy > next_due; }

const Series& History::series_of(const Topic& topic) const {
  static const Series none;
  const auto found = series.find(topic);
  return found == series.end() ? none : found->second;
}

bool is_routine(std::string_view counter) { return counter == kCounters[kXmitWait].name; }

}  // namespace pmad
