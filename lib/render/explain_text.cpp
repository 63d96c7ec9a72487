#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "format/table.hpp"
#include "render/host_groups.hpp"
#include "render/outputs.hpp"
#include "render/report_text.hpp"

namespace pmad {
namespace {

constexpr size_t kNotesOfEachSort = 5;

class ExplainText {
 public:
  ExplainText(const Report& report, bool all)
      : report_(report), all_(all), subjects_(all ? report.subjects : one_for_each_event(report)) {}

  std::string text() {
    std::vector<const Subject*> ended;
    for (const Subject& subject : subjects_) {
      const bool is_over =
          report_.scope == ScopeKind::fabric && !subject.faults.empty() && subject.has_ended();
      is_over ? ended.push_back(&subject) : add_faults(subject);
    }
    add_ended(ended);
    add_doubts();
    add_restarts();
    add_events();
    add_notes_of(false);
    if (left_out_ > 0) notes_.add({"", "", fmt::format("and {} more; --all lists them", left_out_)});
    std::string summary;
    const std::vector<std::string> clauses = summary_of(report_);
    for (const std::string& clause : clauses) {
      const bool lists_hosts = &clause == &clauses.back() && !report_.unknown_hosts.empty();
      if (!summary.empty()) summary += lists_hosts ? "\n" : "; ";
      summary += clause;
    }
    return faults_.text() + notes_.text() + advice_text(advised_) + summary + '\n';
  }

 private:
  std::string ends_text(const Subject& subject) const {
    if (const std::string host = listed_host_name(subject); !host.empty())
      return fmt::format("{} ({})", brief_subject_name(report_, subject), host);
    return brief_subject_name(report_, subject) +
           (subject.far ? " - " + report_.name_of.brief(*subject.far) : "");
  }

  // An outage that is no fault has its time among its causes.
  std::string causes_text(const Subject& subject, const std::vector<Finding>& findings) const {
    std::vector<std::string> causes = causes_of(findings, &report_);
    const Finding& worst = findings.front();
    if (worst.is_planned && !worst.is_fault()) causes.emplace_back("in a downtime");
    if ((subject.outage || worst.is_planned) && !worst.is_fault() && worst.period)
      causes.push_back(period_text(report_, *worst.period, worst.lasts));
    return fmt::format("{}", fmt::join(causes, ", "));
  }

  // The whole fabric has a row for each subject, and a smaller scope has one for each fault.
  void add_faults(const Subject& subject) {
    const bool is_ranked = report_.scope == ScopeKind::fabric;
    for (const Incident& incident : subject.faults) {
      if (is_ranked && &incident != &subject.faults.back()) continue;
      if (subject.needs_action()) advised_.push_back(&incident.findings.front());
      const std::string time = period_text(report_, incident.when, incident.lasts);
      faults_.add(
          {is_ranked ? counted(subject.faults.size(), "fault") : time, ends_text(subject),
           causes_text(subject, incident.findings),
           is_ranked ? (incident.lasts ? "" : "last at ") + time : link_use_text(report_, incident.use)});
      const std::string life = life_text(report_, subject);
      if (!life.empty() && &incident == &subject.faults.back()) faults_.add({"", "", life});
      if (incident.ordinal > 1 && report_.scope == ScopeKind::hosts)
        faults_.add({"", recurrence_text(incident)});
    }
    if (!subject.outage || subject.faults.empty()) return;
    for (const std::string& part : reach_of(*subject.outage))
      faults_.add({"", "", shortened(part, all_ ? SIZE_MAX : 60)});
  }

  // The list for a fabric shows what still needs replacing, so faults that have ended are listed separately.
  void add_ended(const std::vector<const Subject*>& subjects) {
    for (const Subject* subject :
         std::span(subjects).first(shown_of(subjects.size(), 2 * kNotesOfEachSort))) {
      const Incident& last = subject->faults.back();
      std::vector<std::string> parts{causes_text(*subject, last.findings)};
      if (subject->faults.size() > 1)
        parts.push_back(fmt::format("the last of {} faults", subject->faults.size()));
      if (subject->outage) std::ranges::move(reach_of(*subject->outage), std::back_inserter(parts));
      if (std::string life = life_text(report_, *subject); !life.empty()) parts.push_back(std::move(life));
      notes_.add({"ended", period_text(report_, last.when),
                  fmt::format("{}: {}", ends_text(*subject), fmt::join(parts, "; "))});
    }
  }

  void add_restarts() {
    for (const RestartGroup& restarts : std::span(report_.restarts).last(shown_of(report_.restarts.size())))
      notes_.add({"note", "", restarts_text(report_, restarts)});
  }

  // Returns how many notes of one sort to show, and counts the rest as left out.
  size_t shown_of(size_t notes, size_t most = kNotesOfEachSort) {
    const size_t shown = all_ ? notes : std::min(notes, most);
    left_out_ += notes - shown;
    return shown;
  }

  void add_notes_of(bool in_doubt) {
    std::vector<const Subject*> subjects;
    for (const Subject& subject : subjects_) {
      if (!subject.notes.empty() && subject.is_in_doubt() == in_doubt) subjects.push_back(&subject);
    }
    std::ranges::stable_sort(subjects, is_worse,
                             [](const Subject* subject) -> const Finding& { return subject->notes.front(); });
    for (const Subject* subject : std::span(subjects).first(shown_of(subjects.size()))) {
      const Severity severity = subject->notes.front().severity;
      notes_.add({std::string(kSeverityNames.at(raw(severity))), "",
                  fmt::format("{}: {}", ends_text(*subject), causes_text(*subject, subject->notes))});
      if (severity > Severity::note || all_) advised_.push_back(&subject->notes.front());
    }
  }

  void add_doubts() {
    for (const Period& gap : std::span(report_.gaps).first(shown_of(report_.gaps.size())))
      notes_.add({"unknown", whole_period_text(report_, gap), "not recorded"});
    add_notes_of(true);
  }

  // For one cable, all events are listed in order. Otherwise each kind gets a few lines: the worst for
  // congestion, and the latest for other kinds.
  void add_events() {
    const bool is_story = report_.scope == ScopeKind::cable;
    std::map<FabricEvent::Kind, std::vector<const FabricEvent*>> by_kind;
    for (const FabricEvent& event : report_.events) {
      if (event.is_of_a_restart && !all_) continue;
      const bool is_apart = !is_story || event.kind == FabricEvent::Kind::congestion;
      by_kind[is_apart ? event.kind : FabricEvent::Kind::link].push_back(&event);
    }
    for (auto& [kind, events] : by_kind) {
      const size_t shown = shown_of(events.size(), is_story ? 20 : 3);
      std::ranges::stable_sort(events, {}, &FabricEvent::share);
      for (const FabricEvent* event : std::span(events).last(shown))
        notes_.add({"note", period_text(report_, event->when), event_text(report_, *event)});
    }
  }

  const Report& report_;
  const bool all_;
  const std::vector<Subject> subjects_;
  Table faults_{"llll"};
  Table notes_{"lll"};
  std::vector<const Finding*> advised_;
  size_t left_out_ = 0;
};

}  // namespace

void write_explain_text(const Report& report, bool all, const TextSink& sink) {
  sink(ExplainText(report, all).text());
}

}  // namespace pmad
