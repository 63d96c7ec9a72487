#include "model/joined_reports.hpp"

#include <algorithm>
#include <memory>
#include <set>
#include <utility>

#include "model/watched_time.hpp"

namespace pmad {
namespace {

template <typename Item>
void append(std::vector<Item>& all, std::vector<Item>& more) {
  std::ranges::move(more, std::back_inserter(all));
}

SnapshotPtr joined_snapshot(const std::vector<Report>& reports) {
  auto snapshot = std::make_shared<FabricSnapshot>(FabricSnapshot{.taken = reports.front().snapshot->taken});
  Ports& ports = snapshot->ports;
  for (const Report& report : reports) std::ranges::copy(report.snapshot->ports, std::back_inserter(ports));
  sort_ports(ports);
  ports.erase(std::ranges::unique(ports, {}, &Port::self).begin(), ports.end());
  return snapshot;
}

}  // namespace

Report join_reports(std::vector<Report> reports) {
  if (reports.size() == 1) return std::move(reports.front());
  const SnapshotPtr snapshot = joined_snapshot(reports);
  Report all = std::move(reports.front());
  const size_t asked_hosts = all.hosts + all.unknown_hosts.size();
  all.snapshot = snapshot;
  for (Report& report : std::span(reports).subspan(1)) {
    all.window = hull_of(all.window, report.window);
    all.first_round = std::min(all.first_round, report.first_round);
    all.older_open_faults += report.older_open_faults;
    all.has_plan |= report.has_plan;
    all.name_of.add(report.name_of);
    append(all.links, report.links);
    append(all.cables, report.cables);
    append(all.subjects, report.subjects);
    append(all.events, report.events);
    append(all.gaps, report.gaps);
    append(all.restarts, report.restarts);
    append(all.records, report.records);
    const std::set unknown(report.unknown_hosts.begin(), report.unknown_hosts.end());
    std::erase_if(all.unknown_hosts, [&](const std::string& host) { return !unknown.contains(host); });
  }
  all.hosts = asked_hosts - all.unknown_hosts.size();
  all.gaps = joined(std::move(all.gaps));
  all.restarts = grouped(std::move(all.restarts));
  std::ranges::stable_sort(all.events, {}, [](const FabricEvent& event) { return event.when.until; });
  // A downtime is in the record of each subnet that it touches.
  std::set<std::string> comments;
  std::erase_if(all.events, [&](const FabricEvent& event) {
    return event.comment && !comments.insert(event.comment->id).second;
  });
  all.order_subjects();
  return all;
}

}  // namespace pmad
