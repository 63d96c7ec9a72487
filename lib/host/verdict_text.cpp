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

// In the one line. Names that drivers and udev give are shorter.
constexpr size_t kLongestPortName = 24;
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

std::string text_with_port(const Finding& finding, size_t longest_name = SIZE_MAX) {
  if (finding.port.empty()) return finding_text(finding);
  return shortened(printable(finding.port), longest_name) + " " + finding_text(finding);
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

// Takes out the last remark in brackets, such as "(4X FDR)".
void drop_aside(std::string& text) {
  const size_t start = text.rfind(" (");
  if (const size_t end = text.find(')', start); end != std::string::npos) text.erase(start, end + 1 - start);
}

// The finding matters most. The long advice gives way first, then the time, and then the rest.
std::string line_after(std::string_view word, const Verdict& verdict, Zone zone) {
  const Finding* worst = verdict.findings.empty() ? nullptr : &verdict.findings.front();
  std::string head = printable(fmt::format(
      "{}: {}", word, worst != nullptr ? text_with_port(*worst, kLongestPortName) : all_is_well(verdict)));
  std::string time;
  if (worst != nullptr && worst->time)
    time = fmt::format("{} {}", word_before_time(*worst), short_time(*worst->time, verdict.until, zone));
  const bool advises = worst != nullptr && worst->is_remembered;
  const std::string advice(advises ? kAdvice : "");
  const std::string short_advice(advises ? kShortAdvice : "");
  const size_t others = verdict.findings.empty() ? 0 : verdict.findings.size() - 1;
  const std::string more = (others > 0 ? fmt::format(" (+{} more)", others) : "") + daemon_text(verdict);
  const std::string short_more = others > 0 ? fmt::format(" (+{})", others) : "";
  const auto fits = [&](const std::string& tail) { return head.size() + tail.size() < kMaxVerdictLine; };
  const std::array tails{time + advice + more,
                         time + short_advice + more,
                         (advises ? short_advice : time) + more,
                         time + more,
                         more,
                         short_more};
  for (const std::string& tail : tails) {
    if (fits(tail)) return head + tail;
  }
  drop_aside(head);
  return shortened(head, kMaxVerdictLine - 1 - short_more.size()) + short_more;
}

// Replaces the characters that are syntax to Nagios.
std::string without_nagios_syntax(std::string text, std::string_view special) {
  std::ranges::replace_if(text, [&](char c) { return special.find(c) != std::string::npos; }, '_');
  return text;
}

std::string limit_text(const Finding& finding) {
  if (finding.count && finding.threshold)
    return fmt::format(" (count {}, threshold {})", *finding.count, *finding.threshold);
  return {};
}

std::string setup_text(const RailSetup& setup) {
  std::vector<std::string> parts;
  for (const SetupItemInfo& item : kSetupItems) {
    if (!setup[item.id].empty() && item.id != SetupItem::gids)
      parts.push_back(fmt::format("{} {}", item.words, setup[item.id]));
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

void add_port_rows(Table& table, const PortSummary& port) {
  std::string text =
      fmt::format("{} {}", port.port, port.link ? kLinkStateNames[raw(port.link->state)] : "unknown");
  if (port.link && port.link->rate) text += ", " + rate_text(*port.link->rate);
  table.add({"port", text});
  if (const std::string setup = setup_text(port.setup); !setup.empty()) table.add({"", setup});
  if (!port.setup[SetupItem::gids].empty()) table.add({"", "GIDs " + port.setup[SetupItem::gids]});
  if (!port.not_available.empty())
    table.add({"", fmt::format("not available: {}", fmt::join(port.not_available, ", "))});
}

}  // namespace

std::string verdict_line(const Verdict& verdict, Zone zone) {
  return line_after(kStatusWords[raw(verdict.severity())].word, verdict, zone) + '\n';
}

std::string nagios_line(const Verdict& verdict, Zone zone) {
  std::string data =
      fmt::format("ports={};;;0 findings={};;;0", verdict.ports.size(), verdict.findings.size());
  for (const PortSummary& port : verdict.ports) {
    const std::optional<Link>& link = port.link;
    const std::string label = without_nagios_syntax(printable(port.port), "|'=");
    std::string more;
    if (link && link->rate) more = fmt::format(" '{} gbps'={:g};;;0", label, link->rate->gbps());
    if (verdict.has_history)
      more +=
          fmt::format(" '{0} link_downs'={1};;;0 '{0} errors'={2};;;0", label, port.link_downs, port.errors);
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
  for (const PortSummary& port : verdict.ports) add_port_rows(table, port);
  for (const auto* list : {&verdict.findings, &verdict.notes}) {
    for (const Finding& finding : *list) {
      table.add({std::string(list == &verdict.notes ? "note" : kStatusNames[raw(finding.severity)]),
                 text_with_port(finding) + limit_text(finding) +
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
