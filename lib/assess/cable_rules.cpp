#include "assess/cable_rules.hpp"

#include <algorithm>
#include <ranges>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "assess/accepted_rates.hpp"
#include "assess/doubtful_downs.hpp"
#include "assess/planned_work.hpp"
#include "assess/repairs.hpp"
#include "judge/judge.hpp"
#include "judge/measures.hpp"

namespace pmad {
namespace {

// A count that may lie up to this far outside the window is still reported as inside it.
constexpr Millis kRoughly = 1min;

// One end's timeline, as far as it is about this cable.
struct End {
  Side side{};
  const PortRef& port;
  const std::optional<PortRef> peer;
  const PortTimeline& past;
  EndFacts counts;

  bool had_this_cable(WallTime time) const {
    return !past.links.empty() && past.link_read_at(time).peer == peer;
  }

  // It leaves out what was counted up to `repaired`.
  EndFacts facts_in(Period period, bool is_present, WallTime repaired) const {
    const auto causes = counts.causes_in(around(period));
    EndFacts facts{.causes = {causes.begin(), causes.end()}, .bits_received = counts.bits_received};
    for (const CounterFacts& counter : counts.counters) {
      const auto rises = rises_overlapping(counter.rises, around(period));
      const auto first = std::ranges::upper_bound(rises, repaired, {}, &Rise::last);
      facts.counters.push_back({counter.name, {first, rises.end()}, counter.undated});
    }
    // A counter that was saturated and then cleared could hide errors in the past, but not in the present.
    for (const auto& [when, status] :
         held_in(past.links, is_present ? Period{period.until, period.until} : period)) {
      if (status.peer != peer) continue;
      for (const auto& counter : kCounters) {
        if (status.saturated[counter.id]) facts.find_or_add(counter.name).is_saturated = true;
      }
      if (status.is_fec_saturated) facts.find_or_add(kUncorrectableBlocks).is_saturated = true;
    }
    return facts;
  }
};

class CableJudge {
 public:
  CableJudge(Timeline& timeline, const Cable& cable, const PortCounts& counts, const Question& question)
      : timeline_(timeline),
        cable_(cable),
        question_(question),
        repairs_(repairs_of(timeline.faults, cable.near, cable.far)) {
    ends_.reserve(2);
    add_end(Side::near, cable.near, cable.far, counts);
    if (cable.far) add_end(Side::far, *cable.far, cable.near, counts);
    if (question.excuses_work()) excuse_downtimes();
    if (is_just_repaired()) forget_counts_of_repair();
  }

  std::vector<Finding> run() {
    for (const End& end : ends_) {
      judge_statuses(end);
      judge_modules(end);
    }
    std::erase_if(found_, [&](const Finding& state) {
      return state.period && !overlap(*state.period, question_.window);
    });
    for (Finding& finding : judge_counts(question_.window)) add_count(std::move(finding));
    if (is_just_repaired()) {
      std::erase_if(found_, [&](const Finding& finding) {
        return finding.dating == Dating::undated || was_before(finding, repairs_.back().time);
      });
    }
    for (Finding& finding : found_) finding.is_after_new_cable = follows_new_cable(finding, repairs_);
    return std::move(found_);
  }

 private:
  void add_end(Side side, const PortRef& port, const std::optional<PortRef>& peer, const PortCounts& counts) {
    End& end = ends_.emplace_back(End{side, port, peer, *cable_.pasts.at(raw(side))});
    if (const auto counted = counts.find(port); counted != counts.end()) end.counts = counted->second;
    for (CounterFacts& counter : end.counts.counters) {
      std::erase_if(counter.rises, [&](const Rise& rise) { return !end.had_this_cable(rise.last); });
      if (!question_.is_present || !end.had_this_cable(question_.window.until)) counter.undated = 0;
    }
    excuse_cabling(end);
  }

  // A new port may have counted link-downs while it was being cabled, before any round could read it.
  void excuse_cabling(End& end) const {
    const CounterFacts* downs = end.counts.find(kCounters[kLinkDowns].name);
    if (downs == nullptr || downs->undated > kDownsPerBoot || end.past.links.empty() ||
        end.past.links.front().when.since < timeline_.first_round())
      return;
    for (CounterFacts& counter : end.counts.counters)
      counter.undated -= std::min(counter.undated, downs->undated * measure_named(counter.name).per_restart);
  }

  void excuse_losses_in(Period work) {
    std::vector<Period> losses;
    for (const End& end : ends_) add_losses_in(work, end.counts, timeline_.longest_gap, losses);
    for (End& end : ends_) excuse_losses(work, losses, end.past, end.counts);
  }

  void excuse_downtimes() {
    const auto has_counts = [](const End& end) { return !end.counts.counters.empty(); };
    if (timeline_.comments.empty() || std::ranges::none_of(ends_, has_counts)) return;
    for (const Period& downtime :
         downtimes_at(timeline_, {.near = cable_.near, .far = cable_.far}, question_.window.until)) {
      if (overlap(downtime, around(question_.window))) excuse_losses_in(downtime);
    }
  }

  // A question about the present ignores what a cable did before its repair.
  bool is_just_repaired() const {
    return question_.is_present && !repairs_.empty() && repairs_.back().time > around(question_.window).since;
  }

  void forget_counts_of_repair() {
    const WallTime repaired = repairs_.back().time;
    for (End& end : ends_) {
      for (CounterFacts& counter : end.counts.counters) {
        std::erase_if(counter.rises, [&](const Rise& rise) { return rise.last <= repaired; });
        counter.undated = 0;
      }
    }
    excuse_losses_in({repaired, repaired + kLinkUpTime});
  }

  std::vector<Finding> judge_counts(Period period) const {
    // The next rise begins while the round that saw the repair is still reading.
    const WallTime repaired =
        last_repair(repairs_, period.since + std::min(period.length() / 2, kReadingSkew));
    LinkFacts link{.window = period,
                   .takes_whole_rises = true,
                   .near = ends_.front().facts_in(period, question_.is_present, repaired)};
    if (ends_.size() > 1) link.far = ends_.back().facts_in(period, question_.is_present, repaired);
    return judge_link(link, question_.thresholds);
  }

  // In the order of their starts. Either end may count a link-down.
  std::vector<Rise> rises_behind(const Finding& finding) const {
    std::vector<Rise> rises;
    if (!finding.count || finding.dating == Dating::undated) return rises;
    for (const End& end : ends_) {
      const CounterFacts* counter = end.counts.find(finding.counter);
      if (counter != nullptr && (end.side == finding.side || finding.kind == "link_down"_kind))
        std::ranges::copy(rises_overlapping(counter->rises, question_.window), std::back_inserter(rises));
    }
    std::ranges::stable_sort(rises, {}, &Rise::first);
    return rises;
  }

  std::optional<Finding> same_fault_in(const Finding& fault, Period period) const {
    for (Finding& other : judge_counts(period)) {
      other.period = period;
      if (other.is_fault() && other.dating != Dating::undated && is_about_the_same(fault, other))
        return other;
    }
    return std::nullopt;
  }

  // Each rise is judged in its own round, so a fault is dated by the counts that made it.
  void add_count(Finding finding) {
    // The rise that saturated the counter is an incident. Later errors are unknown, which is a second
    // finding.
    if (finding.is_fault() && finding.is_saturated && !question_.is_present)
      found_.push_back(
          {.kind = "saturated"_kind, .side = finding.side, .counter = finding.counter, .is_saturated = true});
    const auto rises = rises_behind(finding);
    if (rises.empty()) return found_.push_back(std::move(finding));
    const Period all = period_of(rises, question_.window).value_or(question_.window);
    std::vector<Finding> parts;
    for (const Rise& rise : std::span(rises).first(finding.is_fault() ? rises.size() : 0)) {
      if (auto part = same_fault_in(finding, rise.period())) parts.push_back(std::move(*part));
    }
    const std::vector<Incident> incidents =
        incidents_of(std::move(parts), question_.is_present ? Millis::max() : kLookBack, {});
    // A threshold applies to the sum over the window, even if no single round exceeds it.
    if (incidents.empty() ||
        (incidents.size() == 1 && threshold_for(finding.counter, question_.thresholds))) {
      finding.period = all;
      const Period window = question_.window;
      const bool sticks_out = all.since < window.since - kRoughly || all.until > window.until + kRoughly;
      if (sticks_out && !finding.is_fault() && !question_.is_present)
        finding.dating = Dating::perhaps_earlier;
      return found_.push_back(std::move(finding));
    }
    for (const Incident& incident : incidents)
      found_.push_back(same_fault_in(finding, incident.when).value_or(incident.findings.front()));
  }

  // With a baseline, a link whose state has not changed is judged only if it is in the plan.
  LinkFacts state_facts(const End& end, const SeenLink& status) const {
    LinkFacts link{.state = status.state,
                   .rate = status.rate,
                   .expected = status.expected,
                   .enabled_lanes = status.enabled_lanes};
    const Port* old = timeline_.baseline ? find_port(timeline_.baseline->ports, end.port) : nullptr;
    if (old == nullptr || !old->link || LinkState{raw(old->link->state)} != status.state ||
        old->link->rate != status.rate)
      return link;
    if (timeline_.plan_at(question_.window.until)->cable_at(end.port) == nullptr) return {};
    link.enabled_lanes = 0;
    std::erase_if(link.expected,
                  [](const ExpectedRate& rate) { return rate.source != ExpectedRate::Source::planned; });
    return link;
  }

  std::vector<Finding> judge_status(const End& end, const SeenLink& status) const {
    std::vector<Finding> findings;
    if (status.peer && status.state != LinkState::missing)
      findings = judge_link(state_facts(end, status), {});
    if (status.unexplored != Unexplored::no)
      findings.push_back({.kind = "silent"_kind,
                          .side = end.side,
                          .detail = std::string(kUnexploredTexts[raw(status.unexplored)])});
    if (!status.is_read && status.state != LinkState::down && (status.peer || status.is_up()))
      findings.push_back(
          {.kind = "unread"_kind, .side = end.side, .detail = "not read for part of the time"});
    return findings;
  }

  // A finding of a rate below the plan is withdrawn if it ended without a change of the link's rate.
  static bool is_taken_back(const Finding& ended, const SeenLink& next) {
    return ended.expected && ended.expected->source == ExpectedRate::Source::planned &&
           next.rate == ended.rate;
  }

  // A round can read one end just before the link comes up, and the other just after.
  bool is_coming_up(const Finding& finding, const End& end, WallTime round) const {
    return finding.state > LinkState::down ||
           (finding.state == LinkState::down && end.peer && timeline_.link_at(*end.peer, round).is_live() &&
            end.past.link_at(round - 1ms).state != LinkState::active);
  }

  // Every link passes through Init as it comes up. That matters only if nothing else shows that it went down.
  std::optional<Finding> after_init(Finding ended, const End& end, Period held) const {
    const auto counted_it = [&](const End& one) {
      const CounterFacts* downs = one.counts.find(kCounters[kLinkDowns].name);
      return downs != nullptr && !rises_overlapping(downs->rises, held).empty();
    };
    const SeenLink& before = end.past.link_at(held.since);
    if (before.state != LinkState::active || before.peer != end.peer ||
        std::ranges::any_of(ends_, counted_it))
      return std::nullopt;
    ended.severity = Severity::unknown;
    return ended;
  }

  void judge_statuses(const End& end) {
    const auto& links = end.past.links;
    for (auto change = links.begin(); change != links.end(); ++change) {
      if (change->value.peer != end.peer) continue;
      const bool lasts = change + 1 == links.end();
      const Period held{change->when.since, lasts ? timeline_.last_round() : (change + 1)->when.until};
      // A link that has been out of sight ever since is not known to be back.
      const bool is_last_seen = std::all_of(change + 1, links.end(), [&](const auto& later) {
        return later.value.state == LinkState::missing && later.value.peer == end.peer;
      });
      for (Finding& finding : judge_status(end, change->value)) {
        const bool goes_on = lasts || (is_last_seen && finding.is_fault());
        if (!goes_on && is_taken_back(finding, (change + 1)->value)) continue;
        const WallTime accepted =
            accepted_from(finding, end.port, {change, links.end()}, timeline_.comments, question_.is_present);
        if (accepted != WallTime::max()) {
          if (accepted > held.since) add_state(finding, {held.since, std::min(held.until, accepted)}, false);
          continue;
        }
        const bool was_coming_up =
            !goes_on && is_coming_up(finding, end, change->when.until) &&
            timeline_.time_watched({change->when.until, (change + 1)->when.since}) < kLinkUpTime;
        if (auto state = was_coming_up ? after_init(finding, end, held) : std::optional(finding))
          add_state(std::move(*state), held, goes_on);
      }
    }
  }

  // A state that goes on unchanged stays one finding.
  void add_state(Finding state, Period held, bool lasts) {
    for (Finding& earlier : std::views::reverse(found_) | std::views::take(4)) {
      state.period = earlier.period;
      state.lasts = earlier.lasts;
      if (state != earlier || !earlier.period || !overlap(*earlier.period, held)) continue;
      earlier.period = hull_of(*earlier.period, held);
      earlier.lasts |= lasts;
      return;
    }
    state.period = held;
    state.lasts = lasts;
    found_.push_back(std::move(state));
  }

  // A gauge holds until the next reading, while bit errors happened before the reading that shows them. The
  // firmware's counts since its last clear have no date, so they are judged only for the present, and only
  // from the latest reading.
  void judge_modules(const End& end) {
    const auto& modules = end.past.modules;
    for (auto change = modules.begin(); change != modules.end(); ++change) {
      const bool is_last = change + 1 == modules.end();
      for (const Measurement& measurement : change->value.measurements) {
        auto finding = end.had_this_cable(change->when.until) ? judge_measurement(measurement) : std::nullopt;
        if (!finding || (measurement.is_undated && !(question_.is_present && is_last))) continue;
        finding->side = end.side;
        finding->lasts = is_last && !measurement.is_undated;
        if (!measurement.is_undated) finding->period = change->when;
        if (finding->period && finding->row().is_state)
          finding->period->until = is_last ? timeline_.last_round() : (change + 1)->when.until;
        found_.push_back(std::move(*finding));
      }
    }
  }

  Timeline& timeline_;
  const Cable& cable_;
  const Question& question_;
  const Repairs repairs_;
  std::vector<End> ends_;  // by Side
  std::vector<Finding> found_;
};

}  // namespace

std::vector<Cable> cables_in(const Timeline& timeline, Period period) {
  const auto leads_to = [&](const PortTimeline& past, const PortRef& peer) {
    return std::ranges::any_of(held_in(past.links, period),
                               [&](const auto& one) { return one.value.peer == peer; });
  };
  const auto speaks_for_link = [&](const PortRef& end, const PortTimeline& past) {
    return std::pair(past.link_at(period.until).is_reached, end.node->is_switch());
  };
  std::vector<Cable> cables;
  cables.reserve(timeline.ports.size());
  for (const auto& [port, past] : timeline.ports) {
    const auto held = held_in(past.links, period);
    for (auto change = held.begin(); change != held.end(); ++change) {
      const std::optional<PortRef>& peer = change->value.peer;
      const auto has_this_peer = [&](const auto& one) {
        return one.value.peer == peer && one.value != SeenLink{};
      };
      if (std::find_if(held.begin(), change + 1, has_this_peer) != change) continue;
      const PortTimeline& far = peer ? timeline.past_of(*peer) : past;
      if (peer && *peer < port && leads_to(far, port)) continue;
      const bool is_turned = peer && speaks_for_link(*peer, far) > speaks_for_link(port, past);
      cables.push_back(is_turned ? Cable{*peer, port, {&far, &past}} : Cable{port, peer, {&past, &far}});
    }
  }
  return cables;
}

Counted counted_around(Timeline& timeline, Period window, const std::vector<Cable>& only) {
  const Period period = around(window);
  std::vector<PortRef> ends;
  for (const Cable& cable : only) ends.insert(ends.end(), {cable.near, cable.far.value_or(cable.near)});
  Counted counted{timeline.counts(period, ends)};
  if (const auto witnesses = witnesses_for(timeline, counted.counts, ends, period); !witnesses.empty())
    counted.counts.merge(timeline.counts(period, witnesses));
  counted.restarts = find_restarts(timeline, counted.counts, period, ends);
  add_doubtful_downs(timeline, counted.counts);
  return counted;
}

std::vector<Finding> judge_cable(Timeline& timeline, const Cable& cable, const PortCounts& counts,
                                 const Question& question) {
  return CableJudge(timeline, cable, counts, question).run();
}

}  // namespace pmad
