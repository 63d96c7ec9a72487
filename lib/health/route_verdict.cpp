#include "health/route_verdict.hpp"

#include "topology/host_ranges.hpp"

namespace pmad {

Severity RouteVerdict::severity() const {
  Severity worst = Severity::note;
  for (const TracedPath& path : paths) {
    if (path.end != TracedPath::End::arrives)
      worst = std::max(worst, path.end == TracedPath::End::not_read ? Severity::unknown : Severity::fault);
  }
  for (const auto& [port, of_link] : findings) {
    for (const Finding& finding : of_link) worst = std::max(worst, finding.severity);
  }
  return worst;
}

std::vector<TracedPath> paths_between(const Ports& ports, const Routes& routes, HostPorts a, HostPorts b) {
  for (HostPorts* rails : {&a, &b})
    std::ranges::stable_sort(*rails, natural_less, [](const FabricPort* port) { return port->self.name(); });
  std::vector<TracedPath> paths;
  const auto add = [&](const FabricPort& from, const FabricPort& to) {
    const std::vector<Lid> lids = routes.lids_of(to);
    if (lids.empty()) paths.push_back({.from = &from, .to = &to, .end = TracedPath::End::no_lid});
    for (const Lid lid : lids) paths.push_back(trace_path(ports, routes, from, to, lid));
  };
  for (size_t rail = 0; !a.empty() && !b.empty() && rail < std::max(a.size(), b.size()); ++rail) {
    add(*a[rail % a.size()], *b[rail % b.size()]);
    add(*b[rail % b.size()], *a[rail % a.size()]);
  }
  return paths;
}

RouteVerdict judge_paths(std::vector<TracedPath> paths, const std::vector<CableFinding>& cables) {
  RouteVerdict verdict{std::move(paths)};
  for (const TracedPath& path : verdict.paths) {
    for (const FabricPort* exit : path.exits) {
      const auto cable = std::ranges::find_if(cables, [&](const CableFinding& other) {
        return other.port->key() == exit->key() || (exit->peer && other.port->key() == exit->peer->key());
      });
      if (cable == cables.end()) continue;
      std::vector<Finding>& findings = verdict.findings[exit->key()] = cable->findings;
      if (cable->port->key() == exit->key()) continue;
      for (Finding& finding : findings) finding.side = finding.side == Side::far ? Side::near : Side::far;
    }
  }
  return verdict;
}

RouteVerdict judge_paths(std::vector<TracedPath> paths, RecordedFabric& fabric, WallTime time,
                         const Thresholds& thresholds) {
  RouteVerdict verdict{std::move(paths)};
  const Period hour{time - kRecentWindow, time};
  for (const TracedPath& path : verdict.paths) {
    for (const FabricPort* exit : path.exits) {
      if (!exit->peer || verdict.findings.contains(exit->key())) continue;
      const RecordedCable cable{exit->key(), exit->peer->key(), hour};
      const RecordedCounts counts = fabric.counts(CableHistory::around(hour), {cable.near, cable.far});
      const CableHistory history(fabric, cable, counts, thresholds);
      std::vector<Finding>& findings = verdict.findings[cable.near] = history.remarks(hour);
      for (const Incident& incident : history.incidents(hour))
        findings.insert(findings.end(), incident.findings.begin(), incident.findings.end());
      std::ranges::stable_sort(findings, is_worse);
    }
  }
  return verdict;
}

}  // namespace pmad
