#include "host/host_verdict.hpp"

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "counters/ethernet.hpp"
#include "counters/table.hpp"
#include "judge/odd_setups.hpp"

namespace pmad {
namespace {

// The caller's clock may be another host's.
constexpr Duration kToleratedSkew = 5s;

Time last_of(const History& history, std::initializer_list<EventKind> kinds) {
  Time last = kLongAgo;
  for (const EventKind kind : kinds) {
    if (const Series& series = history.series_of({kind}); !series.empty())
      last = std::max(last, series.back().last);
  }
  return last;
}

// The default window leaves out what an operator has dealt with.
PortWindow window_of(const Inquiry& inquiry, const History& history, Instant now) {
  const Time end = inquiry.end_on(history.clock, now);
  if (inquiry.since) return {start_of(*inquiry.since, history.clock, now), end, now};
  const Time dealt_with =
      inquiry.until ? kLongAgo : last_of(history, {EventKind::forgotten, EventKind::replaced});
  return {std::max<Time>(end - kDefaultWindow, dealt_with), end, now};
}

// The port was not in the host at that time: it came later, or went and was forgotten.
bool was_elsewhere(const History& history, Time time) {
  if (const Condition* then = history.condition_at(time))
    return then->has_state(LinkState::missing) && !then->expected->active &&
           then->adapter->excuse == Excuse::none;
  const Series& first_seen = history.series_of({EventKind::first_seen});
  return !first_seen.empty() && first_seen.front().first > time;
}

std::vector<std::string> measures_lacking(const EthernetReading& reading) {
  std::vector<std::string> lacking;
  for (const std::string_view measure :
       {kCorrectedBits, kUncorrectableBlocks, kRcvPauses, kXmitPauses, kRcvPauseTime, kXmitPauseTime,
        kPauseStorms, kLosslessDiscards, kEcnMarks, kXmitCnps, kRcvCnps}) {
    if (std::ranges::none_of(reading.counts,
                             [&](const auto& count) { return measure_of(count.first) == measure; }))
      lacking.emplace_back(measure);
  }
  return lacking;
}

PortSummary summary_of(const HostPort& port, PortWindow window, const Condition* condition) {
  PortSummary summary{
      .port = port.label.name(), .link = port.history.link, .model = std::string(trimmed(port.label.model))};
  if (condition != nullptr) summary.setup = *condition->setup;
  if (port.label.is_roce) summary.not_available = measures_lacking(port.history.ethernet);
  if (window.end < window.now.time) summary.link = condition != nullptr ? condition->link : std::nullopt;
  for (const auto& [topic, series] : port.history.series) {
    const uint64_t count = sum_within(series, window.start, window.end);
    if (topic.kind == EventKind::link_down) summary.link_downs = count;
    if (topic.kind == EventKind::errors && !is_routine(topic.counter))
      summary.errors = saturating_add(summary.errors, count);
  }
  return summary;
}

class HostJudge {
 public:
  HostJudge(const Inquiry& inquiry, const Evidence& evidence)
      : inquiry_(inquiry), evidence_(evidence), now_(evidence.now) {}

  Verdict run() {
    const History none;
    const History& first = evidence_.watched.empty() ? none : evidence_.watched.front().history;
    const PortWindow window = window_of(inquiry_, first, now_);
    verdict_ = {
        .since = first.clock.reading_at(inquiry_.since ? window.start : window.end - kDefaultWindow, now_),
        .until = first.clock.reading_at(window.end, now_),
        .has_ended = inquiry_.until.has_value()};
    if (window.start > window.end + (inquiry_.until ? 0s : kToleratedSkew)) {
      verdict_.add({.kind = "bad_window"_kind,
                    .detail = inquiry_.until ? "the window ends before it begins"
                                             : "the window begins in the future"});
    }
    for (const HostPort& port : evidence_.watched) {
      if (inquiry_.names(port.label)) add_port(port);
    }
    add_odd_rails();
    add_named_in_vain();
    if (inquiry_.ports.empty()) add_host();
    if (inquiry_.until && start_of(*inquiry_.until, first.clock, now_) > now_.time + kToleratedSkew)
      gaps_.push_back({.kind = "bad_window"_kind, .detail = "the window ends in the future"});
    if (verdict_.severity() != Severity::fault) {
      for (Finding& gap : gaps_) verdict_.add(std::move(gap));
    }
    if (!is_explicit() && verdict_.findings.empty())
      verdict_.since = std::max(verdict_.since, now_.wall_of(watched_since_));
    return verdict_;
  }

 private:
  bool is_explicit() const { return inquiry_.since || inquiry_.until; }
  const Condition* condition_of(const HostPort& port) const {
    return port.history.condition_at(inquiry_.end_on(port.history.clock, now_));
  }

  void add_port(const HostPort& port) {
    const History& history = port.history;
    const PortWindow window = window_of(inquiry_, history, now_);
    const Condition* at_end = history.condition_at(window.end);
    const auto was_a_rail = [&](const Condition& condition) {
      return (&condition == history.condition_at(window.start) || condition.since > window.start) &&
             condition.since <= window.end && port.is_rail(condition);
    };
    if (at_end == nullptr && was_elsewhere(history, window.end) && inquiry_.ports.empty()) {
      came_later_.push_back(&port);
    } else if (is_judged(port, at_end, window)) {
      judge(port, window, at_end);
    } else if (window.start < window.end && std::ranges::any_of(history.conditions, was_a_rail)) {
      for (Finding& finding :
           judge_host_port(port, port.limits.overridden_by(inquiry_.limits), window, nullptr, 0))
        add(port, std::move(finding));
    }
  }

  bool is_judged(const HostPort& port, const Condition* at_end, PortWindow window) const {
    if (at_end == nullptr) {
      const auto& conditions = port.history.conditions;
      return !inquiry_.ports.empty() || port.is_rail(conditions.empty() ? Condition{} : conditions.front());
    }
    if (inquiry_.ports.empty()) return port.is_rail(*at_end);
    return at_end->adapter->excuse == Excuse::none && !was_elsewhere(port.history, window.end);
  }

  void judge(const HostPort& port, PortWindow window, const Condition* at_end) {
    const History& history = port.history;
    judged_.push_back(&port);
    verdict_.ports.push_back(summary_of(port, window, at_end));
    const Limits limits = port.limits.overridden_by(inquiry_.limits);
    for (Finding& finding : judge_host_port(port, limits, window, at_end, best_sibling_gbps(port)))
      add(port, std::move(finding));
    if (!port.is_fresh && (!inquiry_.until || history.observed_at < window.end))
      add(port, {.kind = "no_sample"_kind});
    watched_since_ =
        std::max({watched_since_, window.start, history.began, last_of(history, {EventKind::lost})});
    if (auto gap = unwatched_part(history, window); gap && is_explicit()) {
      gap->port = port.label.name();
      gaps_.push_back(std::move(*gap));
    }
  }

  void add(const HostPort& port, Finding finding) {
    finding.port = port.label.name();
    verdict_.add(std::move(finding));
  }

  double best_sibling_gbps(const HostPort& port) const {
    double best = 0;
    for (const HostPort& other : evidence_.watched) {
      if (other.label.model != port.label.model || other.label.is_roce != port.label.is_roce) continue;
      const Condition* condition = condition_of(other);
      if (condition == nullptr || !other.is_rail(*condition)) continue;
      if (const auto& link = condition->link; link && link->is_active() && link->rate)
        best = std::max(best, link->rate->gbps());
    }
    return best;
  }

  void add_odd_rails() {
    std::map<std::pair<std::string, bool>, std::vector<const HostPort*>> like_rails;
    for (const HostPort& port : evidence_.watched) {
      const Condition* condition = condition_of(port);
      if (condition != nullptr && port.is_rail(*condition) && condition->has_state(LinkState::active))
        like_rails[{port.label.model, port.label.is_roce}].push_back(&port);
    }
    for (const auto& [kind, ports] : like_rails) {
      for (const SetupItemInfo& item : kSetupItems) {
        if (item.compared_with != SetupItemInfo::Peers::none) add_odd_among(ports, item);
      }
    }
  }

  void add_odd_among(const std::vector<const HostPort*>& ports, const SetupItemInfo& item) {
    std::vector<std::string_view> values;
    values.reserve(ports.size());
    for (const HostPort* port : ports) values.emplace_back((*condition_of(*port)->setup)[item.id]);
    for (const OddSetting& odd : odd_settings(values)) {
      Finding finding = odd.finding("odd_rail"_kind, item, odd.usual_places.size());
      // A slower slot is only a note, since the host was built so. A degraded PCIe link has its own finding.
      if (item.id == SetupItem::pcie) finding.severity = Severity::note;
      for (const size_t place : odd.places) {
        const HostPort& port = *ports[place];
        if (inquiry_.names(port.label) && condition_of(port)->expected->accepted_setup[item.id] != odd.value)
          add(port, finding);
      }
    }
  }

  void add_named_in_vain() {
    for (const PortPattern& pattern : inquiry_.ports) {
      const auto is_named = [&](const PortLabel& port) { return port.matches(pattern); };
      if (std::ranges::any_of(judged_, is_named, &HostPort::label)) continue;
      const auto is_excused = [&](const HostPort& port) {
        const Condition* condition = condition_of(port);
        return is_named(port.label) && condition != nullptr && condition->adapter->excuse != Excuse::none;
      };
      const bool is_there = std::ranges::any_of(evidence_.passed_over, is_named) ||
                            std::ranges::any_of(evidence_.watched, is_excused);
      verdict_.add({.kind = is_there ? "not_watched"_kind : "missing"_kind,
                    .severity = is_there ? Severity::unknown : Severity::fault,
                    .port = pattern.text()});
    }
  }

  void add_host() {
    const auto add_fault = [&](std::string text) {
      verdict_.add({.kind = "missing"_kind, .severity = Severity::fault, .detail = std::move(text)});
    };
    if (judged_.empty() && !came_later_.empty()) {
      const HostPort& port = *came_later_.front();
      return verdict_.add({.kind = "no_history"_kind,
                           .time = port.history.clock.reading_at(port.history.began, now_),
                           .detail = "the window is before the history, which is known only"});
    }
    if (const size_t rails = count_active_rails(evidence_.watched, inquiry_, now_);
        rails < evidence_.expect_rails)
      add_fault(fmt::format("{} of {} rails are active at their rate", rails, evidence_.expect_rails));
    const History none;
    const Time end =
        inquiry_.end_on((evidence_.watched.empty() ? none : evidence_.watched.front().history).clock, now_);
    for (const auto& [function, address, has_driver, since] : evidence_.failed_adapters) {
      // An operator who says how many rails there are may have left an adapter unused.
      if (since <= end && evidence_.expect_rails == 0)
        add_fault(fmt::format("the adapter at {} has no {}", address, has_driver ? "RDMA device" : "driver"));
    }
    if (!judged_.empty() || verdict_.severity() == Severity::fault) return;
    if (evidence_.has_no_device && !inquiry_.until) return add_fault("the host has no RDMA device");
    const bool has_roce =
        std::ranges::any_of(evidence_.watched, [](auto& port) { return port.label.is_roce; });
    const char* const why =
        has_roce ? "no port has carried RDMA traffic; name the rails" : "no port has been active";
    verdict_.add(
        {.kind = "no_port"_kind, .detail = evidence_.watched.empty() ? "no RDMA port to check" : why});
  }

  const Inquiry& inquiry_;
  const Evidence& evidence_;
  const Instant now_;
  Verdict verdict_;
  std::vector<const HostPort*> judged_;
  std::vector<const HostPort*> came_later_;
  std::vector<Finding> gaps_;  // a fault makes them needless
  Time watched_since_ = now_.time - kDefaultWindow;
};

}  // namespace

bool Inquiry::names(const PortLabel& port) const {
  return ports.empty() || std::ranges::any_of(ports, [&](auto& pattern) { return port.matches(pattern); });
}

Time Inquiry::end_on(const WallClock& clock, Instant now) const {
  return until ? std::min(start_of(*until, clock, now), now.time) : now.time;
}

void Verdict::add(Finding finding) {
  if (finding.severity == Severity::note) return notes.push_back(std::move(finding));
  const auto milder =
      std::ranges::find_if(findings, [&](auto& other) { return other.severity < finding.severity; });
  findings.insert(milder, std::move(finding));
}

// The judge looks at the hour before a window too.
History excerpt_for(const Inquiry& inquiry, const History& history, Instant now) {
  return history.excerpt(window_of(inquiry, history, now).start - 1h);
}

// A diskless host does not remember which RoCE ports carry RDMA, so all count if it has no InfiniBand.
size_t count_active_rails(std::span<const HostPort> ports, const Inquiry& inquiry, Instant now) {
  const bool is_all_roce = std::ranges::all_of(ports, [](auto& port) { return port.label.is_roce; });
  return std::ranges::count_if(ports, [&](const HostPort& port) {
    const Condition* condition = port.history.condition_at(inquiry.end_on(port.history.clock, now));
    if (condition == nullptr || !condition->link) return true;  // its own finding says that it is unknown
    if (condition->adapter->excuse == Excuse::lent) return true;
    const Link& link = *condition->link;
    return link.is_active() && (is_all_roce || port.is_rail(*condition)) &&
           link.rate.value_or(kFastestLink).gbps() >= port.limits.overridden_by(inquiry.limits).expect_gbps;
  });
}

Verdict give_verdict(const Inquiry& inquiry, const Evidence& evidence) {
  return HostJudge(inquiry, evidence).run();
}

}  // namespace pmad
