#include "page/entries.hpp"

#include <fmt/format.h>

#include "model/host_ranges.hpp"

namespace pmad {

CableEnds CableEnds::of(const PortRef& near, const std::optional<PortRef>& far) {
  const auto comes_first = [](const PortRef& a, const PortRef& b) {
    if (a.node->is_switch() != b.node->is_switch()) return a.node->is_switch();
    return a.node->name != b.node->name ? natural_less(a.node->name, b.node->name) : a < b;
  };
  return far && comes_first(*far, near) ? CableEnds{*far, near} : CableEnds{near, far};
}

CableEnds CableEnds::at(const Report& report, const PortRef& port) {
  const Port* seen = find_port(report.snapshot->ports, port);
  return of(port, seen != nullptr ? seen->peer : std::nullopt);
}

void NoteLimit::tell_of_the_rest(std::vector<PageEntry>& entries) const {
  for (const auto& [kind, count] : counts_) {
    if (count <= kMostOfAKind) continue;
    entries.push_back(
        {.kind = "left out",
         .key = "left out",
         .title = fmt::format("{} more notes of the kind \"{}\"", count - kMostOfAKind, kind),
         .parts = {{.lines = {{"The text lists them with --all. Each cable's counts are in its panel."}}}}});
  }
}

bool has_time_line(const Report& report) {
  return !report.is_present || (!report.baseline && report.window.length() > 1ms);
}

}  // namespace pmad
