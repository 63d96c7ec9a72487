// An audit's summary, its JSON and its metrics. Its table is that of a sweep.
#include "render/audit_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "mad/nvidia_chips.hpp"
#include "render/outputs.hpp"
#include "render/report_json.hpp"
#include "render/report_text.hpp"

namespace pmad {
namespace {

// How much of the subnet an audit could read.
struct AuditedParts {
  explicit AuditedParts(const Ports& ports) {
    for (const Node* last = nullptr; const Port& port : ports) {
      const Node& node = *port.self.node;
      if (port.manager && port.manager->state != ManagerInfo::State::not_active) managers.push_back(&port);
      if (port.setup && !port.setup->firmware.version.empty()) ++with_firmware;
      if (!port.discovered || node.is_aggregation()) continue;
      if (std::exchange(last, &node) != &node) ++(node.is_switch() ? switches : adapters);
      may_route_adaptively |=
          node.is_switch() && node.vendor_id == kMellanox && has_adaptive_routing(node.device_id);
      if (!port.is_active() || !port.peer || !port.has_cable()) continue;
      links += port.self < *port.peer ? 1 : 0;
      host_ports += node.is_switch() ? 0 : 1;
    }
    std::ranges::stable_sort(managers, {}, [](const Port* port) {
      return port->manager.value_or(ManagerInfo{}).state != ManagerInfo::State::master;
    });
  }

  PortList managers;  // the masters first
  size_t switches = 0;
  size_t adapters = 0;
  size_t host_ports = 0;
  size_t links = 0;
  size_t with_firmware = 0;
  bool may_route_adaptively = false;
};

Json audited_json(const Subject& subject, const Report& report) {
  const Finding& worst = subject.worst();
  Json json{{"kind", worst.label()},
            {"fault", worst.is_fault()},
            {"severity", kSeverityNames[raw(worst.severity)]},
            {"subject", subject_name(report, subject)},
            {"node_guid", node_json(*subject.near.node).at("node_guid")},
            {"ends", Json::array()},
            {"causes", causes_of(report, subject)},
            {"findings", findings_json(subject.findings())}};
  for (const PortRef& end : ends_of(subject)) {
    if (end.port != 0) json["ends"].push_back(end_json(end));
  }
  return json;
}

Json manager_json(const Port* port) {
  const ManagerInfo manager = port->manager.value_or(ManagerInfo{});
  Json json = end_json(
      {port->self.node, port->self.node->is_switch() ? uint8_t{0} : port->self.port, port->self.guid});
  json.update({{"lid", raw(port->lid)},
               {"state", ManagerInfo::kStateNames.at(raw(manager.state))},
               {"priority", manager.state != ManagerInfo::State::silent ? Json(manager.priority) : Json()}});
  return json;
}

}  // namespace

std::vector<std::string> audit_summary(const Report& report) {
  const FabricSnapshot& round = *report.snapshot;
  const AuditedParts parts(round.ports);
  std::vector<std::string> clauses;
  for (const Port* port : round.checks != SubnetChecks::none ? parts.managers : PortList())
    clauses.push_back("subnet manager: " + printable(manager_text(report.name_of, *port)));
  if (parts.may_route_adaptively)
    clauses.emplace_back("adaptive routing may be on, and only the static tables were checked");
  clauses.push_back(
      fmt::format("firmware read on {} of {} devices", parts.with_firmware, parts.switches + parts.adapters));
  clauses.push_back(fmt::format("{} switch{}, {}, {}: {}", parts.switches, parts.switches == 1 ? "" : "es",
                                counted(parts.host_ports, "host port"), counted(parts.links, "link"),
                                counted(report.faults(), "fault")));
  if (!report.is_complete()) clauses.emplace_back("not everything could be checked");
  return clauses;
}

void write_audit_json(const Report& report, const TextSink& sink) {
  const AuditedParts parts(report.snapshot->ports);
  write_json_head({{"time", wall_json(report.snapshot->taken.wall)},
                   {"subnet", report.snapshot->subnet},
                   {"faults", report.faults()},
                   {"complete", report.is_complete()},
                   {"switches", parts.switches},
                   {"host_ports", parts.host_ports},
                   {"links", parts.links},
                   {"devices_with_firmware", parts.with_firmware},
                   {"may_route_adaptively", parts.may_route_adaptively}},
                  sink);
  write_json_list("managers", report.snapshot->checks != SubnetChecks::none ? parts.managers : PortList(),
                  manager_json, sink);
  write_json_list(
      "findings", report.subjects, [&](const Subject& subject) { return audited_json(subject, report); },
      sink);
  sink("}\n");
}

void write_audit_metrics(const Report& report, const TextSink& sink) {
  const FabricSnapshot& round = *report.snapshot;
  Metrics metrics("pmad_audit", sink, {{"subnet", round.subnet}});
  metrics.gauge("faults", "The subjects that have a fault.", {}, static_cast<double>(report.faults()));
  metrics.gauge("complete", "1 if everything could be checked.", {},
                static_cast<double>(report.is_complete()));
  std::set<Labels> series;
  for (const Subject& subject : report.subjects) {
    for (const Finding& finding : subject.findings()) {
      series.insert({{"subject", subject_name(report, subject)},
                     {"kind", std::string(finding.kind.name())},
                     {"severity", std::string(kSeverityNames[raw(finding.severity)])}});
    }
  }
  for (const Labels& labels : series)
    metrics.gauge("finding", "1 for each kind of finding of a subject.", labels, 1);
  metrics.gauge("timestamp_seconds", "When the subnet was read.", {},
                to_seconds(round.taken.wall.time_since_epoch()));
}

}  // namespace pmad
