#include <fmt/format.h>

#include <algorithm>
#include <string>

#include "page/entries.hpp"
#include "render/report_text.hpp"
#include "render/unread_ports.hpp"

namespace pmad {
namespace {

PageEntry gaps_entry(const Report& report) {
  PagePart part;
  for (const Period& gap : report.gaps)
    part.lines.push_back({"not recorded", whole_period_text(report, gap), gap, Mark::unknown});
  return {.kind = "gap",
          .mark = Mark::unknown,
          .place = PageEntry::Place::lane,
          .key = "gaps",
          .title = "Time that was not recorded",
          .parts = {std::move(part)}};
}

PageEntry unread_entry(std::string_view kind, std::string title, std::string_view reason) {
  return {.kind = kind,
          .mark = Mark::unknown,
          .key = kind,
          .title = std::move(title),
          .parts = {{.lines = {{.text = std::string(reason), .mark = Mark::unknown}}}}};
}

PageEntry ports_entry(const Report& report, std::string_view kind, const UnreadPorts& some) {
  const NodePtr& node = some.ports.front()->self.node;
  PageEntry entry = unread_entry(
      kind, node->is_listed() ? node->name : report.name_of(*node) + " " + some.numbers_text(), some.reason);
  if (some.ports.size() > 1) entry.nodes = {node};
  for (const Port* port : some.ports) entry.cables.push_back(CableEnds::of(port->self, port->peer));
  return entry;
}

}  // namespace

// In the past, a cable that was not read has a finding.
std::vector<PageEntry> unread_entries(const Report& report) {
  std::vector<PageEntry> entries;
  if (!report.gaps.empty()) entries.push_back(gaps_entry(report));
  if (!report.is_present) return entries;
  if (const std::string& why = report.snapshot->why_not_discovered; !why.empty())
    entries.push_back(unread_entry("no discovery", "The links were not checked", why));
  const UnreadParts parts = unread_parts(report);
  for (const std::string& outage : parts.outages)
    entries.push_back(unread_entry("missing", outage, "not read"));
  for (const UnreadPorts& some : parts.missing) {
    // A list of faults has each dead link as a fault, and counts the rest as unread.
    if (report.scope != ScopeKind::faults || std::ranges::any_of(some.ports, &Port::is_up))
      entries.push_back(ports_entry(report, "missing", some));
  }
  for (const UnreadPorts& some : parts.unexplored) entries.push_back(ports_entry(report, "unexplored", some));
  return entries;
}

}  // namespace pmad
