// One cable: the physical layer of both ends, and its findings.
#include <fmt/format.h>

#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "judge/finding_text.hpp"
#include "render/outputs.hpp"
#include "render/phy_json.hpp"
#include "render/phy_text.hpp"
#include "render/report_json.hpp"
#include "render/report_text.hpp"

namespace pmad {
namespace {

// The port that was named, and then the other end of its cable.
PortList ends_of_cable(const Report& report) {
  PortList ends{report.asked_port, far_end_of(report.snapshot->ports, *report.asked_port)};
  std::erase_if(ends, [](const Port* end) { return end == nullptr || !end->phy; });
  return ends;
}

}  // namespace

void write_cable_text(const Report& report, const TextSink& sink) {
  std::vector<NamedPhy> columns;
  for (const Port* end : ends_of_cable(report))
    columns.push_back({report.name_of.brief(end->self), end->phy.get()});
  sink(side_by_side(columns));
  const auto say = [&](std::string_view kind, const std::string& port, const std::string& text) {
    sink(printable(fmt::format("{}: {}: {}", kind, port, text)) + '\n');
  };
  const std::vector<Finding> findings = report.findings_at(*report.asked_port);
  std::vector<const Finding*> advised;
  for (const Finding& finding : findings) {
    say(kSeverityNames.at(raw(finding.severity)), finding.port, finding_text(finding));
    advised.push_back(&finding);
  }
  for (const NamedPhy& end : columns) {
    if (!end.reading->unavailable.empty()) say("not available", end.name, end.reading->unavailable);
  }
  sink(advice_text(advised));
}

void write_cable_json(const Report& report, const TextSink& sink) {
  Json ends = Json::array();
  for (const Port* end : ends_of_cable(report))
    ends.emplace_back(end_json(end->self)).update({{"lid", raw(end->lid)}, {"phy", phy_json(*end->phy)}});
  sink(to_text(
           {{"ends", std::move(ends)}, {"findings", findings_json(report.findings_at(*report.asked_port))}},
           2) +
       '\n');
}

}  // namespace pmad
