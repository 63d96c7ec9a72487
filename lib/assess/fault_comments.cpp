#include "assess/fault_comments.hpp"

#include <algorithm>
#include <memory>
#include <ranges>
#include <utility>

#include "assess/planned_work.hpp"
#include "assess/repairs.hpp"
#include "judge/measures.hpp"

namespace pmad {
namespace {

// Whether the comment closes the fault. It may be written before a round sees the link come back, but it does
// not close a fault whose state persists.
bool mends(const Comment& comment, const Fault& fault) {
  if (!(comment.is(Comment::Kind::resolve) || comment.is(Comment::Kind::rate)) ||
      !comment.faults.contains(fault.life.id))
    return false;
  return std::ranges::all_of(fault.findings(), [&](const Finding& finding) {
    if (finding.kind == "rate"_kind && comment.accepts(fault.subject.near, fault.subject.far, finding.rate))
      return true;
    const Period when = finding.period.value_or(Period{});
    return !finding.lasts &&
           (finding.row().is_state ? when.since : when.until) <= comment.written + kLinkUpTime;
  });
}

// Whether the fault fell in a downtime that was declared afterwards.
bool was_planned(const Comment& comment, const Fault& fault, Millis slack) {
  const Subject& cable = fault.subject;
  if (!cable.is_cable() ||
      !(comment.covers(*cable.near.node) || (cable.far && comment.covers(*cable.far->node))))
    return false;
  const std::vector<Finding> findings = fault.findings();
  return comment.when.since < fault.life.opened && fault.life.opened < comment.written &&
         fault.last_lasted < comment.when.until &&
         lies_in({fault.life.since, fault.last_shown}, comment.when, slack) &&
         std::ranges::none_of(findings, &Finding::lasts) && are_only_a_loss(findings);
}

bool acks(const Comment& comment, const Life& life, WallTime now) {
  const auto acked = comment.faults.find(life.id);
  // The recorder's clock is that of its last round, which may be before the ack.
  return comment.is(Comment::Kind::ack) && now < comment.when.until && acked != comment.faults.end() &&
         acked->second == life.worsenings;
}

// A downtime holds for a node that was away before it began, too.
const Comment* downtime_for(const Fault& fault, const Comments& comments, WallTime now) {
  const auto is_work = [](const Finding& finding) {
    return finding.lasts &&
           (finding.is_planned || finding.kind == "outage"_kind || finding.kind == "not_active"_kind);
  };
  if (!std::ranges::all_of(fault.findings(), is_work) || !is_in_downtime(comments, fault.subject, now))
    return nullptr;
  const Subject& subject = fault.subject;
  const Comment* of_near =
      downtime_of(comments, subject.outage ? *subject.outage->nodes.front() : *subject.near.node, now);
  return of_near != nullptr || !subject.far ? of_near : downtime_of(comments, *subject.far->node, now);
}

void apply_to_open(Fault& fault, const Comments& comments, WallTime now, Millis slack) {
  fault.life.known.reset();
  if (comments.empty()) return;
  if (const Comment* downtime = downtime_for(fault, comments, now)) fault.life.known = *downtime;
  for (const Comment& comment : comments) {
    if (mends(comment, fault)) return close_fault(fault, {Life::End::mended, now, comment.id});
    if (was_planned(comment, fault, slack))
      return close_fault(fault, {Life::End::withdrawn, now, comment.id});
    if (acks(comment, fault.life, now)) fault.life.known = comment;
  }
}

}  // namespace

void close_fault(Fault& fault, Life::Closing closing) {
  fault.life.closed = std::move(closing);
  fault.life.known.reset();
  for (Finding& finding : fault.recent) finding.lasts = false;
  if (!fault.subject.outage) return;
  // The outage is trimmed to save memory, because a rolling reboot can leave a thousand of them.
  auto outage = std::make_shared<Outage>(*fault.subject.outage);
  outage->links.resize(1);
  outage->effects.clear();
  fault.subject.outage = outage;
  fault.subject.ports.clear();
}

const Comment* downtime_of(const Comments& comments, const Node& node, WallTime time) {
  const Comment* longest = nullptr;
  for (const Comment& comment : comments) {
    if (comment.holds_at(time) && comment.covers(node) &&
        (longest == nullptr || comment.when.until > longest->when.until))
      longest = &comment;
  }
  return longest;
}

void apply_comments(Faults& faults, const Comments& comments, WallTime now, Millis slack) {
  for (auto entry = faults.begin(); entry != faults.end(); ++entry) {
    Life& life = entry->second.life;
    if (life.closed && !life.closed->comment.empty()) {
      const auto comment = std::ranges::find(comments, life.closed->comment, &Comment::id);
      const bool is_last = std::next(entry) == faults.end() || std::next(entry)->first != entry->first;
      if (is_last && comment != comments.end() && comment->is_deleted) life.closed.reset();
    }
    if (!life.closed) apply_to_open(entry->second, comments, now, slack);
  }
}

}  // namespace pmad
