// Turns the differences between a history and one observation into events.
#include <algorithm>
#include <utility>

#include "counters/judged.hpp"
#include "history/history.hpp"
#include "history/observe_ethernet.hpp"

namespace pmad {
namespace {

// A sample that is later than this leaves a time that nobody watched.
constexpr Duration kLateBy = 10s;
// After an orderly stop, a longer wait for the next boot may have held work that nobody watched.
constexpr Duration kLongestReboot = 30min;
// `pmactl doctor` and a sweep send a few packets through any port.
constexpr uint64_t kPacketsOfARail = 32;

std::string link_text(const Link& link) {
  if (!link.is_active()) return std::string(kLinkStateNames[raw(link.state)]);
  std::string text = link.rate ? rate_text(*link.rate) : "active";
  return is_unicast(link.lid) ? fmt::format("{}, LID {}", text, link.lid) : text;
}

class Comparison {
 public:
  Comparison(History& history, const Observation& seen)
      : history_(history), seen_(seen), now_(seen.now.time), dated_{now_, now_} {}

  std::vector<Event> run(bool with_counters) {
    if (!history_.observed_at) {
      history_.began = now_;
    } else if (history_.rebooted) {
      note_reboot(*history_.observed_at);
    } else if (history_.is_overdue(now_)) {
      note_gap(*history_.observed_at, with_counters);
    }
    const uint64_t downs = with_counters ? compare_counters() : 0;
    if (seen_.ethernet)
      std::ranges::move(observe_ethernet(history_, *seen_.ethernet, dated_), std::back_inserter(events_));
    if (!seen_.ethernet_failure.empty()) {
      const Time first = history_.ethernet_failure.value_or(dated_).first;
      history_.ethernet_failure = {first, now_, 1, true, seen_.ethernet_failure};
    }
    compare_link(downs);
    history_.observed_at = now_;
    history_.next_due = seen_.next_due;
    history_.interrupted = history_.rebooted = false;
    history_.stopped_at.reset();
    history_.clock.note(seen_.now);
    history_.update_condition(now_);

    for (const Event& event : events_) history_.record(event);
    std::erase_if(events_, [](const Event& event) {
      return is_routine(event.topic.counter) || event.topic.kind == EventKind::congestion;
    });
    std::ranges::sort(events_, happened_before);
    return events_;
  }

 private:
  void add_gap(EventKind kind, Time after, std::string detail = {}) {
    events_.push_back({{kind}, {std::min(after + 1ns, now_), now_, 1, false, std::move(detail)}});
  }

  void note_reboot(Time observed_at) {
    if (!history_.stopped_at) return add_gap(EventKind::lost, observed_at, "crash");
    add_gap(EventKind::rebooted, *history_.stopped_at);
    if (now_ - *history_.stopped_at > kLongestReboot)
      add_gap(EventKind::lost, observed_at, "host or pmad off");
  }

  // The counters tell what happened in a gap, unless they began again in it. What they have counted is dated
  // from the sample that was missed.
  void note_gap(Time observed_at, bool with_counters) {
    add_gap(EventKind::unwatched, observed_at);
    dated_ = {.first = std::min(history_.next_due, now_), .last = now_, .unwatched = true};
    if (!with_counters || !history_.link || history_.link->state == LinkState::missing) return;
    if (history_.device_instance != 0 && history_.device_instance != seen_.device_instance) {
      add_gap(EventKind::lost, observed_at, "driver reloaded");
    } else if (history_.totals_id != seen_.totals_id) {
      add_gap(EventKind::lost, observed_at, "totals began again");
    }
  }

  uint64_t total_of(Counter counter) const {
    const auto found = seen_.totals.find(std::string(kCounters[counter].name));
    return found == seen_.totals.end() ? 0 : found->second;
  }

  static std::optional<uint64_t> advance(std::optional<uint64_t>& before, std::optional<uint64_t> reading) {
    const auto old = std::exchange(before, reading);
    return old && reading ? std::optional(std::max(*reading, *old) - *old) : std::nullopt;
  }

  void add(Topic topic, std::string detail = {}, uint64_t count = 1) {
    events_.push_back({std::move(topic), {dated_.first, now_, count, dated_.unwatched, std::move(detail)}});
  }

  // Returns how often the link is known to have gone down.
  uint64_t compare_counters() {
    if (std::exchange(history_.totals_id, seen_.totals_id) != seen_.totals_id) history_.baselines.clear();
    history_.shows_errors = !seen_.totals.empty() && !seen_.hides_errors;
    history_.device_instance = seen_.device_instance;
    history_.expected.carries_rdma |=
        saturating_add(total_of(kXmitPackets), total_of(kRcvPackets)) >= kPacketsOfARail;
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
    // Only one count is used: two would report the same flap in different samples.
    downs = advance(history_.carrier_losses, seen_.carrier_losses).value_or(downs);
    const auto physical = advance(history_.physical_link_downs, seen_.physical_link_downs);
    has_physical_count_ = physical.has_value();
    downs = physical.value_or(downs);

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
      add({history_.rebooted ? EventKind::seen_again : EventKind::first_seen}, link_text(link));
    }
    if (!link.is_active()) return;

    const Link last = std::exchange(history_.last_active, link).value_or(link);
    if (link.rate && last.rate && link.rate != last.rate) {
      add({EventKind::rate_changed}, fmt::format("{} to {}", rate_text(*last.rate), rate_text(*link.rate)));
    }
    if (link.lid != last.lid) add({EventKind::lid_changed}, fmt::format("{} to {}", last.lid, link.lid));
    raise_expectation(link);
  }

  void raise_expectation(const Link& active) {
    Expected& expected = history_.expected;
    const bool is_faster = active.rate && (!expected.rate || active.rate->gbps() > expected.rate->gbps());
    if (is_faster) expected.rate = active.rate;
    if (is_faster || !expected.active) expected.is_accepted = expected.accepts_init = false;
    expected.active = true;
  }

  void compare_state(const Link& before, const Link& link, uint64_t downs) {
    const bool is_missing = link.state == LinkState::missing;
    if (is_missing && history_.adapter.excuse != Excuse::none) return;
    // A driver also turns the carrier off in software, which the physical count leaves out.
    const bool fell = before.is_active() && !link.is_active() && !has_physical_count_;
    if (before.is_active()) {
      history_.down_awaits_count = fell && downs == 0;
    } else if (downs > 0 && std::exchange(history_.down_awaits_count, false)) {
      --downs;
    }
    if (fell || downs > 0)
      add({EventKind::link_down}, is_missing ? "" : history_.ethernet.down_reason,
          std::max<uint64_t>(downs, 1));
    if (link.is_active() && (downs > 0 || !before.is_active())) add({EventKind::link_up}, link_text(link));
    if (is_missing != (before.state == LinkState::missing)) {
      add({is_missing ? EventKind::device_removed : EventKind::device_added});
    }
  }

  History& history_;
  const Observation& seen_;
  const Time now_;
  Occurrence dated_;
  bool has_physical_count_ = false;
  std::vector<Event> events_;
};

}  // namespace

History::Events History::observe(const Observation& seen) { return Comparison(*this, seen).run(true); }

History::Events History::observe_link(const std::optional<Link>& seen, Instant now) {
  // The counters of a lent device go on, so what they show on its return is from any time since.
  const Observation link_alone{
      .now = now, .next_due = adapter.excuse == Excuse::lent ? now.time : kNever, .link = seen};
  return Comparison(*this, link_alone).run(false);
}

bool LatestState::is_overdue(Time now) const { return interrupted || now - kLateBy > next_due; }

}  // namespace pmad
