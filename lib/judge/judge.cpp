#include "judge/judge.hpp"

#include <algorithm>
#include <tuple>

#include "judge/link_downs.hpp"
#include "judge/measures.hpp"
#include "judge/time_shares.hpp"

namespace pmad {
namespace {

std::optional<Finding> judge_state(const LinkFacts& link) {
  if (!link.state || link.state == LinkState::active) return std::nullopt;
  return Finding{.kind = link.state == LinkState::missing ? "missing"_kind : "not_active"_kind,
                 .severity = Severity::fault,
                 .state = link.state,
                 .time = link.state_since};
}

std::optional<Finding> judge_rate(const LinkFacts& link) {
  if (link.state != LinkState::active || !link.rate) return std::nullopt;
  std::optional<ExpectedRate> missed;
  if (has_lost_lanes(*link.rate, link.enabled_lanes)) {
    missed = ExpectedRate::of(ExpectedRate::Source::lanes,
                              {std::min<uint8_t>(link.enabled_lanes, 4), link.rate->speed});
  }
  for (const ExpectedRate& expected : link.expected) {
    const bool is_narrower = expected.source == ExpectedRate::Source::earlier && expected.rate &&
                             link.rate->lanes < expected.rate->lanes && link.rate->gbps() <= expected.gbps;
    if ((link.rate->gbps() < expected.gbps || is_narrower) && (!missed || expected.source < missed->source))
      missed = expected;
  }
  if (!missed) return std::nullopt;
  return Finding{
      .kind = "rate"_kind, .severity = severity_below(missed->source), .rate = link.rate, .expected = missed};
}

// What a count of a class is called, and how grave it is where the class has no limit.
struct CountFinding {
  FindingKind kind;
  Severity severity = Severity::note;
};

CountFinding finding_for(MeasureClass measure_class) {
  switch (measure_class) {
    case MeasureClass::link_down: return {"link_down"_kind};
    case MeasureClass::waiting: return {"congested"_kind};
    case MeasureClass::retransmission: return {"retransmissions"_kind};
    case MeasureClass::dead_connection: return {"retransmissions"_kind, Severity::warning};
    case MeasureClass::pause: return {"paused"_kind};
    case MeasureClass::storm: return {"pause_storm"_kind, Severity::fault};
    case MeasureClass::near_storm: return {"pause_storm"_kind, Severity::warning};
    case MeasureClass::lossless_discard: return {"lossless_discards"_kind, Severity::warning};
    case MeasureClass::congestion_signal: return {"ecn"_kind};
    case MeasureClass::member_down: return {"member_down"_kind, Severity::fault};
    case MeasureClass::gid_move: return {"gid_moved"_kind, Severity::fault};
    default: return {"errors"_kind};
  }
}

Period window_for(const LinkFacts& link, const std::vector<Rise>& rises) {
  return link.takes_whole_rises ? hull_of(link.window, period_of(rises, link.window).value_or(link.window))
                                : link.window;
}

// Judges one counter at one end, and gives at most one finding.
class CountJudge {
 public:
  CountJudge(const CounterFacts& counter, const EndFacts& end, Period window, const Thresholds& thresholds)
      : counter_(counter),
        end_(end),
        window_(window),
        rule_(measure_named(counter.name)),
        threshold_(threshold_for(counter.name, thresholds)) {}

  std::optional<Finding> judge() const {
    if (threshold_ == kSuppressed || rule_.measure_class == MeasureClass::evidence ||
        is_share_of_time(counter_.name))
      return std::nullopt;
    std::optional<Finding> finding = threshold_ ? by_threshold(*threshold_) : by_rule();
    if (const auto old = judge_undated(); old && (!finding || old->severity > finding->severity))
      finding = old;
    if (finding && counter_.name == kPerhapsResentBlocks)
      finding->severity = std::min(finding->severity, Severity::unknown);
    if (!counter_.is_saturated) return finding;
    if (!finding || !finding->is_fault()) finding = saturation(finding.value_or(about_counter()));
    finding->is_saturated = true;
    return finding;
  }

 private:
  Finding about_counter(Severity severity = Severity::note) const {
    return {.kind = finding_for(rule_.measure_class).kind, .severity = severity, .counter = counter_.name};
  }

  std::optional<Finding> if_above(const WindowCount& count, uint64_t limit, Severity severity,
                                  Millis span) const {
    if (count.possible <= limit) return std::nullopt;
    const bool is_certain = count.certain > limit;
    Finding finding = about_counter(is_certain ? severity : std::min(severity, Severity::unknown));
    finding.count = is_certain ? count.certain : count.possible;
    finding.span = span;
    if (severity > Severity::note) finding.threshold = limit;
    finding.dating = is_certain ? Dating::in_window : Dating::perhaps_earlier;
    if (is_certain) finding.time = count.latest;
    return finding;
  }

  std::optional<Finding> in_an_hour(const std::vector<Rise>& rises, uint64_t limit,
                                    Severity severity = Severity::fault) const {
    const WindowCount peak = peak_in(rises, window_, 1h);
    const uint64_t in_window = sum_in(rises, window_).certain;
    auto finding = if_above(peak, limit, severity,
                            peak.certain > in_window ? 1h : std::min<Millis>(1h, window_.length()));
    if (finding) finding->is_hourly = finding->dating == Dating::in_window && peak.certain != in_window;
    return finding;
  }

  std::optional<Finding> in_window(uint64_t limit, Severity severity) const {
    return if_above(sum_in(counter_.rises, window_), limit, severity, window_.length());
  }

  std::optional<Finding> by_threshold(uint64_t limit) const {
    const bool is_hourly =
        counter_.name == kCounters[kSymbolErrors].name || counts_lost_blocks(counter_.name);
    return is_hourly ? in_an_hour(counter_.rises, limit) : in_window(limit, Severity::fault);
  }

  std::optional<Finding> fault_without(std::initializer_list<DownCause> causes) const {
    const std::vector<Rise> rises = without_link_downs(counter_.rises, end_, causes, rule_.per_restart);
    return rule_.per_hour > 0 ? in_an_hour(rises, rule_.per_hour)
                              : if_above(sum_in(rises, window_), 0, Severity::fault, window_.length());
  }

  std::optional<Finding> by_rule() const {
    if (rule_.measure_class == MeasureClass::link_down) return std::nullopt;  // both ends are judged together
    if (rule_.measure_class == MeasureClass::retransmission) {
      if (auto many = in_an_hour(counter_.rises, rule_.per_hour, Severity::warning)) return many;
    }
    if (rule_.measure_class == MeasureClass::link_error) {
      using enum DownCause;
      if (auto fault = fault_without({restart, reset, unknown})) return fault;
      if (auto doubt = fault_without({restart})) {
        doubt->severity = Severity::unknown;
        return doubt;
      }
    }
    return in_window(0, finding_for(rule_.measure_class).severity);
  }

  std::optional<Finding> judge_undated() const {
    if (counter_.undated <= threshold_.value_or(0)) return std::nullopt;
    if (!threshold_ && rule_.measure_class == MeasureClass::waiting) return std::nullopt;
    Finding finding = about_counter(threshold_ ? Severity::fault : Severity::note);
    finding.count = counter_.undated;
    finding.threshold = threshold_;
    finding.dating = Dating::undated;
    if (threshold_ || rule_.measure_class != MeasureClass::link_error || counter_.undated <= rule_.per_hour)
      return finding;

    const auto by_traffic = static_cast<uint64_t>(end_.bits_received.value_or(0) * kMostErrorsPerBit);
    if (counter_.undated <= by_traffic) {
      const bool is_near_it =
          counter_.undated > by_traffic / 10 &&
          counter_.undated > std::max<uint64_t>(rule_.per_hour, 1) * kHoursOfUndatedErrors;
      if (is_near_it) finding.severity = Severity::unknown;
      return finding;
    }
    finding.severity = end_.bits_received ? Severity::fault : Severity::unknown;
    finding.threshold = std::max(rule_.per_hour, by_traffic);
    return finding;
  }

  Finding saturation(Finding finding) const {
    const bool could_fail = threshold_ || rule_.measure_class == MeasureClass::link_error ||
                            rule_.measure_class == MeasureClass::link_down;
    if (!could_fail && rule_.measure_class == MeasureClass::waiting) return finding;
    finding.kind = "saturated"_kind;
    finding.severity = could_fail ? Severity::unknown : Severity::warning;
    finding.time.reset();
    return finding;
  }

  const CounterFacts& counter_;
  const EndFacts& end_;
  const Period window_;
  const Measure rule_;
  const std::optional<uint64_t> threshold_;
};

Finding about_link_downs(FindingKind kind, Severity severity, Side side, uint64_t count, Millis span) {
  return {.kind = kind,
          .severity = severity,
          .side = side,
          .counter = std::string(kCounters[kLinkDowns].name),
          .count = count,
          .span = span};
}

std::optional<Finding> judge_downs(const LinkFacts& link, const std::vector<Rise>& near,
                                   const std::vector<Rise>& far, Severity severity) {
  const WindowCount at_near = sum_in(near, window_for(link, near));
  const WindowCount at_far = sum_in(far, window_for(link, far));
  const Side side = at_near.possible > 0 ? Side::near : Side::far;
  WindowCount count = side == Side::near ? at_near : at_far;
  if (count.possible == 0) return std::nullopt;
  if (at_near.certain > 0 && at_far.certain > 0) count.certain = std::min(at_near.certain, at_far.certain);

  Finding finding =
      about_link_downs("link_down"_kind, count.certain > 0 ? severity : Severity::unknown, side,
                       count.certain > 0 ? count.certain : count.possible, link.window.length());
  finding.threshold = 0;
  finding.at_both_ends = !near.empty() && !far.empty();
  finding.dating = count.certain > 0 ? Dating::in_window : Dating::perhaps_earlier;
  if (count.certain > 0) finding.time = count.latest;
  return finding;
}

// Restarts leave undated link-downs at one end only. Many at both ends suggest flaps of unknown age.
void doubt_undated_flaps(const LinkFacts& link, std::vector<Finding>& findings) {
  const auto has_many = [](const EndFacts& end) {
    const CounterFacts* counter = end.find(kCounters[kLinkDowns].name);
    return counter != nullptr && counter->undated > kMostUndatedFlaps;
  };
  if (!link.far || !has_many(link.near) || !has_many(*link.far)) return;
  for (Finding& finding : findings) {
    if (finding.kind == "link_down"_kind && finding.dating == Dating::undated)
      finding.severity = std::max(finding.severity, Severity::unknown);
  }
}

// The finding is about the end that counted the link-downs.
std::optional<Finding> judge_restarts(const std::vector<Rise>& restarts, Side side, Period window) {
  const WindowCount count = sum_in(restarts, window);
  if (count.possible == 0) return std::nullopt;
  const bool repeats = peak_in(restarts, window, 24h).certain > kMostRestartsPerDay;
  Finding finding =
      repeats ? about_link_downs("restarting"_kind, Severity::warning, side, count.possible, window.length())
              : about_link_downs("restarted"_kind, Severity::note, side, count.possible, window.length());
  finding.time = count.latest;
  return finding;
}

}  // namespace

std::vector<Finding> judge_link(const LinkFacts& link, const Thresholds& thresholds) {
  std::vector<Finding> findings;
  const auto add = [&](std::optional<Finding> finding) {
    if (finding) findings.push_back(std::move(*finding));
  };
  add(judge_state(link));
  add(judge_rate(link));

  const auto judge_end = [&](const EndFacts& end, Side side) {
    for (const CounterFacts& counter : end.counters) {
      auto finding = CountJudge(counter, end, window_for(link, counter.rises), thresholds).judge();
      if (finding) finding->side = side;
      add(std::move(finding));
    }
  };
  if (!thresholds.contains(kCounters[kLinkDowns].name)) {
    const LinkDowns near = sort_link_downs(link.near);
    const LinkDowns far = link.far ? sort_link_downs(*link.far) : LinkDowns();
    add(judge_downs(link, near.flaps, far.flaps, Severity::fault));
    add(judge_downs(link, near.unknown, far.unknown, Severity::unknown));
    // A node's own link goes down as it starts, and the other end counts more.
    const bool is_far =
        sum_in(far.restarts, link.window).possible > sum_in(near.restarts, link.window).possible;
    add(judge_restarts(is_far ? far.restarts : near.restarts, is_far ? Side::far : Side::near, link.window));
  }
  judge_end(link.near, Side::near);
  judge_time_shares(link, thresholds, findings);
  if (link.far) judge_end(*link.far, Side::far);
  if (!thresholds.contains(kCounters[kLinkDowns].name)) doubt_undated_flaps(link, findings);
  std::ranges::stable_sort(findings, is_worse);
  return findings;
}

}  // namespace pmad
