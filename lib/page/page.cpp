// Writes the Report that page/data.js describes, inside page/page.html.
#include "page/page.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string_view>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "page/fabric_json.hpp"
#include "page/time_axis.hpp"
#include "page_template.hpp"
#include "render/report_text.hpp"

namespace pmad {
namespace {

std::string_view command_of(const Report& report) {
  if (report.scope == ScopeKind::faults) return "faults";
  if (report.is_audit) return "audit";
  return report.is_present ? "sweep" : "explain";
}

// The exit status ignores devices whose physical layer cannot be read, but the page must not show green.
bool lacks_phy(const FabricSnapshot& snapshot) {
  return snapshot.has_phy && std::ranges::any_of(snapshot.ports, has_unjudged_phy);
}

std::pair<Mark, std::string> headline_of(const Report& report, const std::vector<PageEntry>& entries) {
  const std::string_view fault = report.scope == ScopeKind::faults ? "open fault" : "fault";
  if (report.status() == Severity::fault) return {Mark::fault, counted(report.faults(), fault)};
  if (report.status() == Severity::unknown || lacks_phy(*report.snapshot))
    return {Mark::unknown, fmt::format("No {} found, but not everything is known", fault)};
  if (const size_t known = std::ranges::count_if(report.subjects, &Subject::is_known); known > 0)
    return {Mark::known, fmt::format("No {}, but {} known", fault, known)};
  if (const size_t warnings = std::ranges::count(entries, Mark::warning, &PageEntry::mark); warnings > 0)
    return {Mark::warning, fmt::format("No {}, but {}", fault, counted(warnings, "warning"))};
  return {Mark::ok, fmt::format("No {}", fault)};
}

std::vector<std::string> summary_lines(const Report& report, const std::string& title) {
  const auto time_text = [&](WallTime time) { return iso_8601(time, report.zone); };
  std::vector<std::string> lines;
  if (!report.is_present)
    lines = {fmt::format("{}, from {} to {}", title, time_text(report.window.since),
                         time_text(report.window.until))};
  if (const SnapshotPtr& baseline = report.baseline) {
    lines.push_back(fmt::format("against the baseline {}{}", report.baseline_file,
                                baseline->has_time ? " of " + time_text(baseline->read_time()) : ""));
  }
  std::ranges::move(summary_of(report), std::back_inserter(lines));
  if (report.snapshot->has_phy)
    std::ranges::move(phy_summary(report.snapshot->ports), std::back_inserter(lines));
  std::ranges::transform(lines, lines.begin(), printable);
  return lines;
}

Json head_json(const Report& report, const std::string& title, const std::vector<PageEntry>& entries) {
  const auto [mark, headline] = headline_of(report, entries);
  const WallTime time = report.is_present ? report.snapshot->read_time() : report.window.until;
  Json head{{"mark", kMarkNames[raw(mark)]},
            {"headline", headline},
            {"summary", summary_lines(report, title)},
            {"origin", fmt::format("Written by pmactl {} of pmad {}, for {}", command_of(report),
                                   PMAD_VERSION, iso_8601(time, report.zone))},
            {"isOfAJob", report.scope == ScopeKind::hosts}};
  if (has_time_line(report)) head["axis"] = axis_json(report);
  return head;
}

class EntryWriter {
 public:
  EntryWriter(const Report& report, const FabricIndex& index, ValueTable& values)
      : report_(report), index_(index), values_(values) {}

  Json json_of(const PageEntry& entry) {
    Json nodes = Json::array();
    for (const NodePtr& node : entry.nodes) nodes.push_back(index_.number_of(node));
    Json cables = Json::array();
    for (const CableEnds& cable : entry.cables) cables.push_back(index_.number_of(cable));
    Json parts = Json::array();
    for (const PagePart& part : entry.parts)
      parts.push_back(part_json(part, entry.place == PageEntry::Place::lane));
    const Json sort{entry.kind, kMarkNames[raw(entry.mark)], PageEntry::kPlaceNames[raw(entry.place)],
                    entry.key, entry.advice};
    return {values_.number_of(sort),
            values_.number_of_text(title_of(entry)),
            values_.number_of_text(entry.state),
            nodes,
            cables,
            parts,
            entry.members};
  }

 private:
  // An entry about a cable needs no title, unless one of its nodes had another name at the time.
  std::string title_of(const PageEntry& entry) const {
    if (!entry.title.empty()) return entry.title;
    const auto& [first, second] = entry.cables.front();
    const auto is_renamed = [&](const PortRef& end) {
      return index_.nodes[index_.number_of(end.node)].node->name != end.node->name;
    };
    if (!is_renamed(first) && !is_renamed(second.value_or(first))) return "";
    return report_.name_of(first) + (second ? " - " + report_.name_of(*second) : "");
  }

  Json part_json(const PagePart& part, bool has_lane) {
    const auto with_bar = [&](Json json, const std::optional<Period>& period) {
      if (period && has_lane)
        json.push_back(
            {position_in(report_.window, period->since), position_in(report_.window, period->until)});
      return json;
    };
    Json lines = Json::array();
    for (const PageLine& line : part.lines) {
      lines.push_back(
          with_bar({values_.number_of_text(line.text), values_.number_of_text(line.when), raw(line.mark)},
                   line.period));
    }
    return with_bar({values_.number_of_text(part.heading), lines}, part.period);
  }

  const Report& report_;
  const FabricIndex& index_;
  ValueTable& values_;
};

}  // namespace

void write_page(const Report& report, const std::string& title, const TextSink& sink) {
  std::vector<PageEntry> entries;
  for (const auto entries_of : {subject_entries, unread_entries, event_entries})
    std::ranges::move(entries_of(report), std::back_inserter(entries));
  const FabricIndex index(report, entries);
  ValueTable values;

  std::string head = script_text(head_json(report, title, entries));
  head.pop_back();
  sink(kPageBeforeData);
  sink(head);
  write_page_nodes(report, index, sink);
  write_page_ports(report, index, values, sink);
  write_page_cables(report, index, values, sink);
  sink(",\n\"findings\":[");
  EntryWriter writer(report, index, values);
  for (const char* separator = ""; const PageEntry& entry : entries)
    sink(std::exchange(separator, ",") + script_text(writer.json_of(entry)));
  sink("],\n\"values\":" + values.list() + "}");
  sink(kPageAfterData);
}

}  // namespace pmad
