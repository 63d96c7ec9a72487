#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <utility>

#include "base/text.hpp"
#include "judge/finding_text.hpp"
#include "page/entries.hpp"
#include "render/host_groups.hpp"
#include "render/report_text.hpp"

namespace pmad {
namespace {

Mark mark_of(const Finding& finding) {
  constexpr auto kBySeverity = std::to_array({Mark::note, Mark::warning, Mark::unknown, Mark::fault});
  const Mark mark = kBySeverity.at(raw(finding.severity));
  return mark == Mark::note && finding.kind == "congested"_kind ? Mark::congested : mark;
}

std::string in_a_row(std::vector<std::string> parts) {
  std::erase(parts, "");
  return fmt::format("{}", fmt::join(parts, " · "));
}

// The latest fault comes first. One that is known or over needs nothing done.
std::vector<std::array<std::string_view, 2>> advice_for(const Subject& subject) {
  std::vector<std::array<std::string_view, 2>> advice;
  const auto add = [&](const Finding& finding) {
    const auto is_the_same = [&](const auto& earlier) { return earlier[1] == finding.advice(); };
    if (!finding.advice().empty() && std::ranges::none_of(advice, is_the_same))
      advice.push_back({finding.label(), finding.advice()});
  };
  for (const Incident& incident : std::views::reverse(subject.faults)) {
    if (subject.needs_action()) add(incident.findings.front());
  }
  if (!subject.notes.empty()) add(subject.notes.front());
  return advice;
}

class SubjectEntries {
 public:
  explicit SubjectEntries(const Report& report) : report_(report), is_dated_(has_time_line(report)) {
    for (const CableDetails& cable : report.cables)
      details_[key_of({.near = cable.near, .far = cable.far})] = &cable;
  }

  std::vector<PageEntry> all() const {
    const std::vector<HostGroup> groups = host_groups(report_);
    std::map<const Subject*, const HostGroup*> group_of;
    for (const HostGroup& group : groups) {
      for (const Subject* host : group.hosts) group_of[host] = &group;
    }
    std::vector<PageEntry> entries;
    NoteLimit limit;
    for (const Subject& subject : report_.subjects) {
      if (report_.scope == ScopeKind::faults && subject.has_ended()) continue;
      const auto group = group_of.find(&subject);
      if (group == group_of.end()) {
        const std::string_view kind = subject.is_of_a_restart ? "restarted" : subject.worst().label();
        if (subject.worst().severity > Severity::note || limit.admits(kind))
          entries.push_back(entry_of(subject));
      } else if (group->second->hosts.front() == &subject) {
        add_group(*group->second, entries);
      }
    }
    limit.tell_of_the_rest(entries);
    return entries;
  }

 private:
  // Its cables and nodes are those of its members.
  void add_group(const HostGroup& group, std::vector<PageEntry>& entries) const {
    PageEntry& whole = entries.emplace_back(entry_of(group.outage));
    whole.nodes.clear();
    whole.cables.clear();
    whole.members = group.hosts.size();
    for (const Subject* host : group.hosts)
      entries.emplace_back(entry_of(*host)).place = PageEntry::Place::group;
  }

  static const char* address_word_of(const Subject& subject) {
    if (subject.outage) return "outage";
    return subject.kind == Subject::Kind::subnet ? "subnet" : "about";
  }

  PageEntry entry_of(const Subject& subject) const {
    const Finding& worst = subject.worst();
    PageEntry entry{
        .kind = worst.label(),
        .mark = report_.is_present && subject.is_known() && worst.is_fault() ? Mark::known : mark_of(worst),
        .place = place_of(subject),
        .key = address_word_of(subject),
        .state = state_of(subject),
        .parts = parts_of(subject),
        .advice = advice_for(subject)};
    if (subject.is_cable()) {
      entry.cables = {CableEnds::of(subject.near, subject.far)};
      return entry;
    }
    entry.title = subject_name(report_, subject);
    if (subject.near.node->role != Role::subnet)
      entry.nodes = subject.outage ? subject.outage->nodes : std::vector{subject.near.node};
    if (subject.outage) {
      for (const auto& [near, far] : subject.outage->links) entry.cables.push_back(CableEnds::of(near, far));
    } else {
      for (const PortRef& port : subject.ports) entry.cables.push_back(CableEnds::at(report_, port));
    }
    return entry;
  }

  // Routine counts stay off the time line of a whole fabric, where they would crowd out the faults.
  PageEntry::Place place_of(const Subject& subject) const {
    if (subject.is_of_a_restart) return PageEntry::Place::restarts;
    const Finding& worst = subject.worst();
    const bool tells_the_story = worst.severity > Severity::note || worst.is_planned || subject.outage ||
                                 report_.scope == ScopeKind::cable;
    return is_dated_ && tells_the_story ? PageEntry::Place::lane : PageEntry::Place::list;
  }

  std::string state_of(const Subject& subject) const {
    if (subject.faults.empty()) return life_text(report_, subject);
    std::string state;
    if (subject.has_ended()) {
      state = "ended";
    } else if (subject.life || (is_dated_ && subject.faults.back().lasts)) {
      state = "still open";
    } else if (!report_.is_present) {
      state = "not known to have ended";
    }
    return in_a_row({subject.faults.size() > 1 ? counted(subject.faults.size(), "fault") : "", state,
                     life_text(report_, subject)});
  }

  std::vector<PagePart> parts_of(const Subject& subject) const {
    std::vector<PagePart> parts;
    parts.reserve(subject.faults.size() + 2);
    for (const Incident& incident : subject.faults) parts.push_back(fault_part(subject, incident));
    if (!subject.notes.empty()) {
      PagePart& notes = parts.emplace_back(PagePart{.lines = lines_of(subject, subject.notes)});
      const Finding& worst = subject.notes.front();
      if (report_.is_present && subject.faults.empty()) notes.heading = present_period_text(report_, subject);
      if (worst.is_planned) notes.heading = in_a_row({notes.heading, "in a downtime"});
    }
    PagePart facts;
    for (std::string& text : facts_of(subject)) facts.lines.push_back({std::move(text)});
    if (!facts.lines.empty()) parts.push_back(std::move(facts));
    return parts;
  }

  PagePart fault_part(const Subject& subject, const Incident& incident) const {
    std::string when = report_.is_present ? present_period_text(report_, subject) : "";
    if (when.empty() && is_dated_ && incident.findings.front().period)
      when = period_text(report_, incident.when, incident.lasts);
    std::vector heading{when, link_use_text(report_, incident.use), recurrence_text(incident)};
    std::ranges::move(circumstances_of(incident.findings), std::back_inserter(heading));
    PagePart part{in_a_row(std::move(heading)), {}, lines_of(subject, incident.findings)};
    if (std::ranges::any_of(incident.findings, [](const Finding& one) { return one.period.has_value(); }))
      part.period = incident.when;
    if (std::ranges::all_of(part.lines, [&](const PageLine& line) { return line.when == when; })) {
      for (PageLine& line : part.lines) line.when.clear();
    }
    std::ranges::stable_sort(part.lines, {},
                             [](const PageLine& line) { return line.period.value_or(Period{}).since; });
    return part;
  }

  std::vector<PageLine> lines_of(const Subject& subject, const std::vector<Finding>& findings) const {
    const EndLeads leads = leads_of(subject);
    std::vector<PageLine> lines;
    for (const Finding& finding : findings) {
      const bool is_near = finding.side == Side::near;
      const std::string text =
          subject.far ? finding_text(finding, report_.name_of.brief(is_near ? *subject.far : subject.near))
                      : finding_text(finding);
      std::string lead = is_near ? leads.near : leads.far;
      if (finding.at_both_ends || finding.is_of_the_link()) lead.clear();
      if (finding.is_of_another_port) lead += finding.port + ": ";
      const bool has_time = finding.period && (is_dated_ || finding.has_ended());
      lines.push_back({lead + text, has_time ? period_text(report_, *finding.period, finding.lasts) : "",
                       finding.period, mark_of(finding)});
    }
    return lines;
  }

  EndLeads leads_of(const Subject& subject) const {
    if (!subject.far) return {"", ""};
    return {report_.name_of.brief(subject.near) + ": ", report_.name_of.brief(*subject.far) + ": "};
  }

  std::vector<std::string> facts_of(const Subject& subject) const {
    if (subject.outage) return reach_of(*subject.outage);
    const Port* listed =
        subject.near.node->is_listed() ? find_port(report_.snapshot->ports, subject.near) : nullptr;
    if (listed != nullptr && listed->pmad && !listed->pmad->port.empty())
      return {fmt::format("on {} {}", listed->pmad->host, listed->pmad->port)};
    if (report_.is_present) return ticket_of(report_, subject, leads_of(subject));
    const auto cable = details_.find(key_of(subject));
    if (subject.faults.empty() || cable == details_.end()) return {};
    std::vector<std::string> serials;
    for (const EndDetails& end : cable->second->ends) {
      std::ranges::copy_if(end.serials, std::back_inserter(serials), [&](const std::string& serial) {
        return std::ranges::count(serials, serial) == 0;
      });
    }
    if (serials.empty()) return {};
    return {fmt::format("serial {}", fmt::join(serials, ", "))};
  }

  const Report& report_;
  const bool is_dated_;
  std::map<SubjectKey, const CableDetails*> details_;
};

}  // namespace

std::vector<PageEntry> subject_entries(const Report& report) { return SubjectEntries(report).all(); }

}  // namespace pmad
