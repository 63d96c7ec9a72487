#include "page/entries.hpp"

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

bool has_time_line(const Report& report) {
  return !report.is_present || (!report.baseline && report.window.length() > 1ms);
}

}  // namespace pmad
