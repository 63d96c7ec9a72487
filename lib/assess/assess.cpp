#include "assess/assess.hpp"

#include <algorithm>
#include <map>
#include <memory>
#include <set>

#include "assess/cable_details.hpp"
#include "assess/deadlocks.hpp"
#include "assess/events.hpp"
#include "assess/host_history.hpp"
#include "assess/latest_round.hpp"
#include "assess/layout_history.hpp"
#include "assess/patterns.hpp"
#include "assess/planned_work.hpp"
#include "assess/repairs.hpp"
#include "assess/restart_groups.hpp"
#include "assess/restart_outages.hpp"
#include "assess/subnet_history.hpp"
#include "assess/wiring.hpp"

namespace pmad {
namespace {

class Assessment {
 public:
  Assessment(Timeline& timeline, const Question& question)
      : timeline_(timeline),
        question_(question),
        window_(question.window),
        plan_(timeline.plan_at(window_.until)),
        report_(empty_report()),
        links_(timeline, question, report_) {}

  Report run() {
    std::vector<Cable> cables = cables_in(timeline_, window_);
    std::erase_if(cables, [&](const Cable& cable) {
      return !links_.depends_on_routes(cable.near, cable.far) && !includes(cable.near, cable.far);
    });
    const bool are_few = report_.scope == ScopeKind::cable || report_.scope == ScopeKind::paths;
    const auto [counts, restarts] =
        counted_around(timeline_, window_, are_few ? cables : std::vector<Cable>());

    std::vector<Found> found = judge_cables(cables, counts, question_);
    layout_ = layout_history(
        timeline_, window_, question_.is_present ? std::set<PortRef>() : faulty_ends(found), report_.name_of);
    const std::vector<LayoutFault> layout = with_restarts(restarts, question_);
    add_layout_faults(found, layout, window_);
    add_host_history(found, timeline_, question_);
    std::ranges::move(subnet_history(timeline_, question_, links_), std::back_inserter(found));
    apply_downtimes(found, timeline_, question_);
    if (!are_few) std::ranges::move(find_deadlocks(timeline_, counts, window_), std::back_inserter(found));
    std::erase_if(found, [&](const Found& one) { return !belongs_in_report(one); });
    if (!question_.is_audit) add_cabling_notes(found);
    follow_routes(found);
    report_.subjects =
        gather(std::move(found), question_.is_present ? Millis::max() : kLookBack, window_.until);

    keep_to_scope();
    std::erase_if(cables, [&](const Cable& cable) { return !includes(cable.near, cable.far); });
    if (!question_.is_present) add_history(cables, counts, restarts);
    if (question_.wants_details) add_cable_details(report_, timeline_, cables, counts);
    for (Subject& subject : report_.subjects) add_names(subject);
    if (!are_few) group_restarts(report_, layout, links_, timeline_);
    report_.order_subjects();
    return std::move(report_);
  }

 private:
  Report empty_report() const {
    const auto& planned = plan_->cables();
    Report report{
        .scope = question_.scope.kind,
        .window = window_,
        .is_present = question_.is_present,
        .is_audit = question_.is_audit,
        .has_plan = std::ranges::count(planned, ExpectedCable::Origin::plan, &ExpectedCable::origin) > 0,
        .first_round = timeline_.first_round(),
        .zone = question_.zone,
        .snapshot = question_.is_present ? timeline_.latest
                                         : std::make_shared<FabricSnapshot>(timeline_.snapshot_at(
                                               std::max(window_.until, timeline_.first_round()))),
        .previous = question_.is_present ? timeline_.previous : nullptr,
        .baseline = timeline_.baseline};
    report.name_of = PortNames(report.snapshot->ports);
    return report;
  }

  // A question about one cable includes every cable that was plugged into its port.
  bool includes(const PortRef& near, const std::optional<PortRef>& far) const {
    if (const Port* asked = report_.asked_port) return near == asked->self || far == asked->self;
    return links_.includes(near) && (!far || links_.includes(*far) || !timeline_.ports.contains(*far));
  }

  std::vector<LayoutFault> with_restarts(const std::vector<Restart>& restarts,
                                         const Question& question) const {
    std::vector<LayoutFault> faults = layout_;
    add_restarts(faults, restarts, timeline_, question);
    return faults;
  }

  static std::set<PortRef> faulty_ends(const std::vector<Found>& found) {
    std::set<PortRef> ends;
    for (const auto& [subject, finding] : found) {
      if (finding.is_fault()) ends.insert({subject.near, subject.far.value_or(subject.near)});
    }
    return ends;
  }

  std::vector<Found> judge_cables(const std::vector<Cable>& cables, const PortCounts& counts,
                                  const Question& question) {
    std::vector<Found> found;
    found.reserve(2 * counts.size());  // most ports that counted have a note or two, and a Found is large
    for (const Cable& cable : cables) {
      std::vector<Finding> findings = judge_cable(timeline_, cable, counts, question);
      if (question.is_present) add_latest_round(findings, timeline_, cable);
      for (Finding& finding : findings)
        found.push_back(Found::on_cable(cable.near, cable.far, std::move(finding)));
    }
    return found;
  }

  bool belongs_in_report(const Found& found) const {
    const Finding& finding = found.finding;
    // An audit also reports hosts that are down or silent, because its other checks leave them out.
    if (question_.is_audit)
      return finding.subnet || finding.label() == "down" || finding.label() == "silent" ||
             finding.kind == "outage"_kind;
    // A report of the past lists congestion as events, and a sweep lists unread ports separately.
    if (!question_.is_present) return finding.kind != "congested"_kind || finding.is_fault();
    if (finding.kind == "unread"_kind && report_.scope == ScopeKind::fabric) return false;
    if (!finding.period || finding.lasts) return true;
    const WallTime since = finding.period->since;
    const auto is_forgotten = [&](const PortRef& end) { return since <= timeline_.past_of(end).forgotten; };
    if (std::ranges::any_of(ends_of(found.subject), is_forgotten)) return false;
    return !finding.has_ended() ||
           (finding.is_fault() && !(timeline_.baseline && since < timeline_.first_round()));
  }

  // These notes describe how the fabric is built, so only the end of the window is examined.
  void add_cabling_notes(std::vector<Found>& found) const {
    const Ports& ports = report_.snapshot->ports;
    const auto add = [&](std::vector<Found> more) { std::ranges::move(more, std::back_inserter(found)); };
    if (report_.has_plan) add(unplanned_cables(ports, *plan_));
    if (report_.baseline) add(compare_with_baseline(ports, report_.baseline->ports, report_.name_of));
    if (!report_.has_plan && !report_.baseline) add(compare_with_pattern(ports, report_.name_of));
  }

  void follow_routes(const std::vector<Found>& found) {
    std::vector<WallTime> moments;
    for (const auto& [subject, finding] : found) {
      if (finding.is_fault() && finding.period &&
          (!subject.is_cable() || links_.depends_on_routes(subject.near, subject.far)))
        moments.insert(moments.end(), {finding.period->since, finding.period->until});
    }
    links_.follow_routes(std::move(moments));
  }

  // A link between switches counts for a fault only if the hosts could use it at that time.
  void keep_to_scope() {
    for (Subject& subject : report_.subjects) {
      if (subject.kind == Subject::Kind::subnet) continue;
      const std::vector<PortRef> ends = ends_of(subject);
      const bool is_of_the_pattern = subject.kind == Subject::Kind::node && subject.ports.empty();
      const bool is_in_scope =
          !subject.is_cable()
              ? std::ranges::any_of(ends, [&](const PortRef& end) { return links_.includes(end); })
              : includes(subject.near, subject.far);
      if (!is_in_scope || (is_of_the_pattern && report_.scope != ScopeKind::fabric)) subject = {};
      if (report_.scope != ScopeKind::hosts) continue;
      subject.use = links_.use_of(ends);
      for (Incident& incident : subject.faults) incident.use = links_.use_of(ends, incident.when);
      std::erase_if(subject.faults, [](const Incident& incident) { return !incident.use; });
    }
    std::erase_if(report_.subjects,
                  [](const Subject& subject) { return subject.faults.empty() && subject.notes.empty(); });
  }

  void add_history(const std::vector<Cable>& cables, const PortCounts& counts,
                   const std::vector<Restart>& restarts) {
    for (const Cable& cable : cables) {
      if (cable.far || cable.near.node->is_listed()) report_.links.push_back(cable.near);
    }
    report_.gaps = timeline_.gaps_in(window_);
    if (report_.scope == ScopeKind::paths) {
      // Paths are traced at the end of the window, so only a long gap that reaches that end matters.
      std::erase_if(report_.gaps, [&](Period gap) {
        return gap.until < window_.until || gap.length() < timeline_.longest_gap;
      });
      return;
    }
    add_lives();
    number_incidents();
    report_.events = events_in(timeline_, question_, links_, counts, restarts, report_.asked_port);
  }

  void add_lives() {
    const bool is_fabric = report_.scope == ScopeKind::fabric;
    std::set<int64_t> listed;
    for (Subject& subject : report_.subjects) {
      if (is_fabric) join_repairs(subject, timeline_.faults, window_);
      add_life(subject, timeline_.faults);
      if (subject.life) listed.insert(subject.life->id);
    }
    if (!is_fabric || window_.until < timeline_.last_round()) return;
    report_.older_open_faults = std::ranges::count_if(timeline_.faults, [&](const auto& entry) {
      const Fault& fault = entry.second;
      return !fault.life.closed && !fault.settled.empty() && !listed.contains(fault.life.id);
    });
  }

  // Judges the faulty subjects again, over the 30 days before.
  void number_incidents() {
    Question longer = question_;
    longer.window.since -= kRecurrenceWindow;
    longer.scope = {};
    std::map<SubjectKey, Subject*> faulty;
    std::vector<Found> found;
    std::vector<Restart> restarts;
    for (Subject& subject : report_.subjects) {
      if (subject.faults.empty()) continue;
      faulty[key_of(subject)] = &subject;
      for (Incident& incident : subject.faults) incident.ordinal = 1;
      if (!subject.is_cable()) continue;
      const std::vector cable{Cable::between(timeline_, subject.near, subject.far)};
      const Counted counted = counted_around(timeline_, longer.window, cable);
      std::ranges::move(judge_cables(cable, counted.counts, longer), std::back_inserter(found));
      restarts.insert(restarts.end(), counted.restarts.begin(), counted.restarts.end());
    }
    add_layout_faults(found, with_restarts(restarts, longer), longer.window);
    if (!faulty.empty()) add_host_history(found, timeline_, longer);
    std::ranges::move(subnet_history(timeline_, longer, links_), std::back_inserter(found));
    apply_downtimes(found, timeline_, longer);
    for (Subject& earlier : gather(std::move(found), kLookBack, window_.until)) {
      if (!faulty.contains(key_of(earlier))) continue;
      join_repairs(earlier, timeline_.faults, longer.window);
      for (Incident& incident : faulty.at(key_of(earlier))->faults) {
        const WallTime end = std::min(incident.when.until, window_.until);
        incident.ordinal += std::ranges::count_if(earlier.faults, [&](const Incident& other) {
          return other.when.until > end - kRecurrenceWindow && other.when.until < incident.when.since;
        });
      }
    }
  }

  void add_names(Subject& subject) const {
    const WallTime time =
        subject.faults.empty() ? window_.until : std::min(subject.faults.back().when.until, window_.until);
    // A node that does not answer is taken to be the one that the plan has there.
    const ExpectedCable* planned =
        subject.is_cable() && !subject.far ? plan_->cable_at(subject.near) : nullptr;
    if (planned != nullptr && subject.worst().kind == "silent"_kind)
      subject.far = planned->other_than(subject.near);
    subject.near = timeline_.port_at(subject.near, time);
    if (subject.far) subject.far = timeline_.port_at(*subject.far, time);
    name_findings(subject, report_.name_of);
  }

  Timeline& timeline_;
  const Question& question_;
  const Period window_;
  const ExpectationsPtr plan_;
  Report report_;
  ScopedLinks links_;
  std::vector<LayoutFault> layout_;
};

}  // namespace

Report assess(Timeline& timeline, const Question& question) { return Assessment(timeline, question).run(); }

}  // namespace pmad
