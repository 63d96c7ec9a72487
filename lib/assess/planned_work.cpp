#include "assess/planned_work.hpp"

#include <algorithm>

#include "assess/link_losses.hpp"
#include "judge/measures.hpp"

namespace pmad {
namespace {

std::vector<Period> in_both(const std::vector<Period>& some, const std::vector<Period>& others) {
  std::vector<Period> shared;
  for (const Period& a : some) {
    for (const Period& b : others) {
      if (overlap(a, b)) shared.push_back({std::max(a.since, b.since), std::min(a.until, b.until)});
    }
  }
  return shared;
}

// Work on a node takes its links down, slows them or moves them. It causes no other fault.
bool can_be_work(const Subject& subject, const Finding& finding) {
  // A listed RoCE host gives findings and no counts, so its link-downs are matched here and not subtracted.
  const bool is_a_hosts_loss =
      subject.near.node->is_listed() && (finding.kind == "link_down"_kind || finding.kind == "missing"_kind ||
                                         finding.kind == "gid_moved"_kind || finding.row().label == "bond");
  return finding.is_fault() && finding.period &&
         (is_a_hosts_loss || finding.kind == "outage"_kind || finding.kind == "not_active"_kind ||
          finding.kind == "rate"_kind || finding.kind == "miswired"_kind);
}

// Whether a round saw the state before the downtime, or after it.
bool was_seen_outside(const Timeline& timeline, const Subject& subject, const Finding& state,
                      Period downtime) {
  const Period seen = state.period.value_or(Period{});
  const PortRef& end = subject.outage ? subject.outage->links.front()[0] : subject.near;
  return (state.lasts && seen.until >= downtime.until) ||
         std::ranges::any_of(timeline.past_of(end).links, [&](const Dated<SeenLink>& change) {
           return (change.when.since >= seen.since && change.when.until <= downtime.since) ||
                  (change.when.until <= seen.until && change.when.since >= downtime.until);
         });
}

// A new adapter has no name until its host has booted, so it stands for the one that was at its cable.
Subject with_replaced_adapter(const Timeline& timeline, const Subject& subject, WallTime before) {
  if (!subject.outage || subject.outage->nodes.size() != 1 || subject.near.node->is_switch() ||
      !machine_key(*subject.near.node).empty())
    return subject;
  const std::optional<PortRef>& earlier = timeline.link_at(subject.outage->links.front()[0], before).peer;
  return earlier ? Subject{.near = *earlier} : subject;
}

}  // namespace

std::vector<Period> downtimes_of(const Comments& comments, const Subject& subject) {
  if (!subject.outage)
    return downtimes_of(comments, {subject.near.node, subject.far.value_or(subject.near).node});
  std::vector<Period> shared{{WallTime(), WallTime::max()}};
  for (const NodePtr& node : subject.outage->nodes)
    shared = in_both(shared, downtimes_of(comments, std::vector{node}));
  return shared;
}

std::vector<Period> downtimes_at(const Timeline& timeline, Subject subject, WallTime time) {
  subject.near = timeline.port_at(subject.near, time);
  if (subject.far) subject.far = timeline.port_at(*subject.far, time);
  return downtimes_of(timeline.comments, subject);
}

bool is_in_downtime(const Comments& comments, const Subject& subject, WallTime time) {
  return std::ranges::any_of(downtimes_of(comments, subject), [&](Period downtime) {
    return downtime.since <= time && time < downtime.until;
  });
}

bool lies_in(Period seen, Period downtime, Millis slack) {
  return overlap(seen, downtime) && downtime.since - seen.since <= slack &&
         seen.until - downtime.until <= slack;
}

void add_losses_in(Period work, const EndFacts& counts, Millis slack, std::vector<Period>& losses) {
  const CounterFacts* downs = counts.find(kCounters[kLinkDowns].name);
  if (downs == nullptr) return;
  for (const Rise& rise : downs->rises) {
    if (lies_in(rise.period(), work, slack)) losses.push_back(rise.period());
  }
}

void excuse_losses(Period work, const std::vector<Period>& losses, const PortTimeline& past,
                   EndFacts& counts) {
  const auto is_of_a_loss = [&](const Rise& rise) {
    const bool was_away = past.link_at(rise.first - 1ms).is_away() || past.link_read_at(rise.last).is_away();
    return (was_away && rise.last > work.since && rise.last <= work.until) ||
           std::ranges::any_of(losses, [&](Period loss) { return are_one_round(rise.period(), loss); });
  };
  std::erase_if(counts.causes, [&](const CausedDowns& caused) { return is_of_a_loss(caused.rise); });
  for (CounterFacts& counter : counts.counters) {
    const MeasureClass its_class = measure_named(counter.name).measure_class;
    if (its_class == MeasureClass::link_error || its_class == MeasureClass::link_down)
      std::erase_if(counter.rises, is_of_a_loss);
  }
}

void apply_downtimes(std::vector<Found>& found, const Timeline& timeline, const Question& question) {
  if (timeline.comments.empty()) return;
  for (auto& [subject, finding] : found) {
    if (!can_be_work(subject, finding)) continue;
    const Period seen = finding.period.value_or(Period{});
    for (const Period& downtime :
         downtimes_at(timeline, with_replaced_adapter(timeline, subject, seen.since), seen.until)) {
      finding.is_planned |= lies_in(seen, downtime, timeline.longest_gap) &&
                            !was_seen_outside(timeline, subject, finding, downtime);
    }
    if (finding.is_planned && question.excuses_work()) finding.severity = Severity::note;
  }
}

}  // namespace pmad
