#include "host/verdict_text.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "format/table.hpp"
#include "json/finding_json.hpp"
#include "judge/finding_text.hpp"

namespace pmad {
namespace {

struct StatusWords {
  std::string_view word;
  int exit_status;
  std::string_view nagios_word;
  int nagios_status;
};

constexpr auto kStatusWords = std::to_array<StatusWords>({{"OK", 0, "OK", 0},
                                                          {"WARNING", 0, "WARNING", 1},
                                                          {"UNKNOWN", 2, "UNKNOWN", 3},
                                                          {"UNHEALTHY", 1, "CRITICAL", 2}});

constexpr std::string_view kAdvice = "; if planned, run pmactl forget";
constexpr std::string_view kShortAdvice = "; see pmactl forget";

// Nagios reads 8,192 bytes.
constexpr size_t kMaxPerformanceData = 8000;

std::string all_is_well(const Verdict& verdict) {
  const std::string ports =
      verdict.ports.size() == 1
          ? verdict.ports[0].port + (verdict.has_ended ? " was" : " is")
          : fmt::format("{} ports {}", verdict.ports.size(), verdict.has_ended ? "were" : "are");
  if (verdict.since >= verdict.until) return ports + " active";
  return fmt::format("{} active, with no fault in {}", ports, span_text(verdict.until - verdict.since));
}

std::string text_with_port(const Finding& finding) {
  return finding.port.empty() ? finding_text(finding) : finding.port + " " + finding_text(finding);
}

std::string_view word_before_time(const Finding& finding) {
  if (finding.kind == "no_history"_kind) return finding.span ? " from" : " since";
  if (finding.kind == "not_active"_kind || finding.kind == "missing"_kind) return " since";
  return finding.count == 1 ? " at" : ", last";
}

std::string daemon_text(const Verdict& verdict) {
  if (verdict.has_history) return {};
  if (verdict.findings.empty()) return " (no daemon: state and rate only)";
  return verdict.findings.front().kind == "no_history"_kind ? "" : " (no daemon)";
}

std::string line_after(std::string_view word, const Verdict& verdict, Zone zone) {
  const Finding* worst = verdict.findings.empty() ? nullptr : &verdict.findings.front();
  const std::string head = printable(
      fmt::format("{}: {}", word, worst != nullptr ? text_with_port(*worst) : all_is_well(verdict)));
  std::string tail;
  if (worst != nullptr && worst->time)
    tail = fmt::format("{} {}", word_before_time(*worst), short_time(*worst->time, verdict.until, zone));
  std::string more = daemon_text(verdict);
  if (verdict.findings.size() > 1) more.insert(0, fmt::format(" (+{} more)", verdict.findings.size() - 1));
  if (worst != nullptr && worst->is_remembered) {
    const auto fits = [&](std::string_view advice) {
      return head.size() + tail.size() + advice.size() + more.size() < kMaxVerdictLine;
    };
    if (!fits(kShortAdvice)) tail.clear();
    tail += fits(kAdvice) ? kAdvice : kShortAdvice;
  }
  tail += more;
  return shortened(head, kMaxVerdictLine - 1 - tail.size()) + tail;
}

// Replaces the characters that are syntax to Nagios.
std::string without_nagios_syntax(std::string text, std::string_view special) {
  std::ranges::replace_if(text, [&](char c) { return special.find(c) != std::string::npos; }, '_');
  return text;
}

std::string measure_of(const Finding& finding) {
  if (finding.count && finding.threshold)
    return fmt::format(" (count {}, threshold {})", *finding.count, *finding.threshold);
  return {};
}

}  // namespace

std::string verdict_line(const Verdict& verdict, Zone zone) {
  return line_after(kStatusWords[raw(verdict.severity())].word, verdict, zone) + '\n';
}

std::string nagios_line(const Verdict& verdict, Zone zone) {
  std::string data =
      fmt::format("ports={};;;0 findings={};;;0", verdict.ports.size(), verdict.findings.size());
  for (const auto& [port, link, link_downs, errors] : verdict.ports) {
    const std::string label = without_nagios_syntax(printable(port), "|'=");
    std::string more;
    if (link && link->rate) more = fmt::format(" '{} gbps'={:g};;;0", label, link->rate->gbps());
    if (verdict.has_history)
      more += fmt::format(" '{0} link_downs'={1};;;0 '{0} errors'={2};;;0", label, link_downs, errors);
    if (data.size() + more.size() <= kMaxPerformanceData) data += more;
  }
  const std::string line = line_after(kStatusWords[raw(verdict.severity())].nagios_word, verdict, zone);
  return fmt::format("{} | {}\n", without_nagios_syntax(line, "|"), data);
}

std::string verdict_details(const Verdict& verdict, Zone zone) {
  Table table("ll");
  if (verdict.since < verdict.until) {
    table.add(
        {"window", fmt::format("{} to {} ({})", iso_8601(verdict.since, zone), iso_8601(verdict.until, zone),
                               span_text(verdict.until - verdict.since))});
  }
  for (const PortSummary& port : verdict.ports) {
    std::string text =
        fmt::format("{} {}", port.port, port.link ? kLinkStateNames[raw(port.link->state)] : "unknown");
    if (port.link && port.link->rate) text += ", " + rate_text(*port.link->rate);
    table.add({"port", text});
  }
  for (const auto* list : {&verdict.findings, &verdict.notes}) {
    for (const Finding& finding : *list) {
      table.add({std::string(list == &verdict.notes ? "note" : kStatusNames[raw(finding.severity)]),
                 text_with_port(finding) + measure_of(finding) +
                     (finding.time ? ", " + short_time(*finding.time, verdict.until, zone) : "") +
                     std::string(finding.is_remembered ? kAdvice : "")});
      if (const std::string_view advice = finding.row().advice; !advice.empty() && list != &verdict.notes)
        table.add({"advice", std::string(advice)});
    }
  }
  return table.text();
}

std::string event_line(const ListedEvent& event, Zone zone) {
  return printable(fmt::format("{} {} {}", iso_8601(event.first, zone), event.port, event.text)) + '\n';
}

int exit_status(Severity severity) { return kStatusWords[raw(severity)].exit_status; }
int nagios_status(Severity severity) { return kStatusWords[raw(severity)].nagios_status; }

}  // namespace pmad
