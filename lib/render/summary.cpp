#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "model/host_ranges.hpp"
#include "render/audit_report.hpp"
#include "render/cable_rows.hpp"
#include "render/report_text.hpp"

namespace pmad {
namespace {

bool is_undated(const Finding& finding) { return finding.dating == Dating::undated; }

std::string plan_text(const PlanCount& plan) {
  std::string text = fmt::format("{} planned, {} checked", counted(plan.cables, "cable"), plan.checked);
  if (plan.with_rate > 0 && plan.with_rate < plan.cables)
    text += fmt::format(", {} without a planned rate", plan.cables - plan.with_rate);
  if (plan.rows_with_one_end > 0)
    text += fmt::format(", {} with one end", counted(plan.rows_with_one_end, "row"));
  return text;
}

std::vector<std::string> sweep_summary(const Report& report) {
  const FabricSnapshot& round = *report.snapshot;
  const auto is_old_fault = [](const Subject& subject) {
    return !subject.faults.empty() && is_undated(subject.worst());
  };
  const bool are_all_new =
      report.baseline && !report.has_plan && std::ranges::none_of(report.subjects, is_old_fault);
  const auto through_pmad =
      std::ranges::count_if(round.ports, [](const Port& port) { return port.pmad != nullptr; });
  std::vector clauses{fmt::format("{} of {} ports read{}: {}", round.ports.size() - round.missing(),
                                  round.ports.size(),
                                  round.through_pmad ? fmt::format(", {} through pmad", through_pmad) : "",
                                  counted(report.faults(), are_all_new ? "new fault" : "fault"))};
  const auto add = [&](size_t count, const std::string& clause) {
    if (count > 0) clauses.push_back(clause);
  };
  const size_t ended = std::ranges::count_if(
      report.subjects, [](const Subject& subject) { return !subject.faults.empty() && subject.has_ended(); });
  add(ended, fmt::format("{} of them {} ended", ended, ended == 1 ? "has" : "have"));
  const size_t known = std::ranges::count_if(
      report.subjects, [](const Subject& subject) { return !subject.faults.empty() && subject.is_known(); });
  add(known, fmt::format("{} of them {} known", known, known == 1 ? "is" : "are"));
  if (round.plan_count) clauses.push_back(plan_text(*round.plan_count));
  const size_t without_pmad = std::ranges::count_if(round.ports, [&](const Port& port) {
    return round.through_pmad && port.error.empty() && !port.self.node->is_switch() && !port.pmad;
  });
  add(without_pmad, counted(without_pmad, "host port") + " read without pmad");
  add(round.unexplored(), "nothing is known beyond " + counted(round.unexplored(), "port"));
  add(round.why_not_discovered.size(), "links were not checked");
  const size_t unknown = std::ranges::count_if(report.subjects, &Subject::cannot_be_judged);
  add(unknown, counted(unknown, "cable") + " cannot be judged");
  add(std::ranges::count_if(
          report.subjects,
          [](const Subject& subject) { return std::ranges::any_of(subject.findings(), is_undated); }),
      report.baseline ? "counts without a + are undated, as the baseline does not have them"
                      : "counts without a + are undated: --since FILE or -i dates new ones");
  return clauses;
}

std::string scope_text(const Report& report) {
  const std::string links = counted(report.links.size(), "link");
  if (report.lacks_switches() &&
      std::ranges::all_of(report.links, [](const PortRef& end) { return end.node->is_listed(); }))
    return fmt::format(" on {} of the hosts", counted(report.links.size(), "listed port"));
  if (report.scope == ScopeKind::cable)
    return report.links.empty() ? ", and no cable at this port" : " on this port's cable";
  if (report.scope == ScopeKind::fabric) return " on the fabric's " + links;
  return report.links.empty() ? ", and no link that these hosts may use"
                              : fmt::format(" on the {} that these hosts may use", links);
}

std::vector<std::string> explain_summary(const Report& report) {
  std::vector clauses{counted(report.faults(), "fault") + scope_text(report)};
  if (report.lacks_switches()) clauses.emplace_back("the RoCE switches were not seen");
  Millis missing{};
  for (const Period& gap : report.gaps) missing += gap.length();
  clauses.push_back(report.gaps.empty() ? "all of the time was recorded"
                                        : fmt::format("{} of {} was not recorded", span_text(missing),
                                                      span_text(report.window.length())));
  for (const char* lead = " in "; const RecordState& record : report.records) {
    if (record.has_gaps && report.records.size() > 1)
      clauses.back() += std::exchange(lead, " and ") + printable(record.coverage.subnet);
  }
  if (const size_t doubts = std::ranges::count_if(report.subjects, &Subject::is_in_doubt); doubts > 0)
    clauses.push_back(counted(doubts, "link") + " cannot be judged in full");
  if (report.older_open_faults > 0)
    clauses.push_back(
        fmt::format("pmactl faults also has {}", counted(report.older_open_faults, "open fault")));
  if (!report.unknown_hosts.empty())
    clauses.push_back("not in the record at that time: " + printable(fold_hosts(report.unknown_hosts)));
  return clauses;
}

void add_doubts(const RecordState& record, const Report& report, std::vector<std::string>& clauses) {
  const Coverage& coverage = record.coverage;
  const std::string where = report.records.size() > 1 ? printable(coverage.subnet) + ": " : "";
  const auto add = [&](size_t count, const std::string& clause) {
    if (count > 0) clauses.push_back(where + clause);
  };
  const Millis age = report.window.until - record.last_round;
  const std::string when = span_text(std::chrono::abs(age)) + (age < -1s ? " ahead of this clock" : " ago");
  add(1, record.is_stale ? "the record is stale: its last round was " + when : "last round " + when);
  add(coverage.why_not_discovered.size(),
      "links were not checked: " + printable(coverage.why_not_discovered));
  add(coverage.cables_in_doubt, counted(coverage.cables_in_doubt, "cable") + " cannot be judged");
  add(coverage.ports_unread, counted(coverage.ports_unread, "port") + " cannot be read");
  add(coverage.ports_unexplored, "nothing is known beyond " + counted(coverage.ports_unexplored, "port"));
}

std::vector<std::string> faults_summary(const Report& report) {
  size_t links = 0;
  for (const RecordState& record : report.records) links += record.coverage.links;
  const size_t known = std::ranges::count_if(report.subjects, &Subject::is_known);
  std::vector clauses{fmt::format("{}{}; {} up", counted(report.faults(), "open fault"),
                                  known > 0 ? fmt::format(", {} known", known) : "", counted(links, "link"))};
  for (const RecordState& record : report.records) add_doubts(record, report, clauses);
  return clauses;
}

}  // namespace

std::string summary_text(const Report& report) {
  std::string text;
  for (const std::string& clause : summary_of(report)) {
    const size_t column = text.size() - (text.rfind('\n') + 1);
    if (!text.empty()) text += column + 2 + clause.size() > kLineWidth ? ";\n" : "; ";
    text += clause;
  }
  return text + '\n';
}

std::vector<std::string> summary_of(const Report& report) {
  if (report.scope == ScopeKind::faults) return faults_summary(report);
  if (report.is_audit) return audit_summary(report);
  return report.is_present ? sweep_summary(report) : explain_summary(report);
}

}  // namespace pmad
