#include "audit/checks.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "audit/rules.hpp"
#include "base/text.hpp"

namespace pmad {

SubnetFinding& Audit::add(std::string name, Finding finding, const PortList& ports) {
  SubnetFinding& added = add_at_node(
      std::make_shared<Node>(Node{.name = std::move(name), .role = Role::subnet}), std::move(finding));
  for (const Port* port : ports) added.subject.ports.push_back(port->self);
  return added;
}

SubnetFinding& Audit::add_at_node(const NodePtr& node, Finding finding) {
  if (!finding.subnet) finding.subnet.emplace();
  return found.emplace_back(
      SubnetFinding{{.kind = Subject::Kind::subnet, .near = {node}}, std::move(finding)});
}

void Audit::add_on_cable(const Port& near, Finding finding) {
  if (!finding.subnet) finding.subnet.emplace();
  found.push_back({{.near = near.self, .far = near.peer}, std::move(finding)});
}

void Audit::add_unread(std::string_view what, const PortList& ports) {
  if (ports.empty()) return;
  add(std::string(what), {.kind = "not_checked"_kind, .subnet = SubnetEvidence{.hosts = owners_of(ports)}},
      ports);
}

std::string owners_of(const PortList& ports) {
  std::vector<std::string> names;
  for (const Port* port : ports) {
    const Node& node = *port->self.node;
    const std::string_view host = node.is_switch() ? "" : host_of(node.name);
    std::string name = host.empty() ? short_name(node) : std::string(host);
    if (names.empty() || names.back() != name) names.push_back(std::move(name));
  }
  return fold_hosts(std::move(names));
}

bool is_of_a_live_host(const Port& port) {
  return port.self.node->role == Role::adapter && port.discovered && port.is_active() && port.peer;
}

SubnetFindings check_subnet(const FabricSnapshot& snapshot, SubnetChecks checks) {
  const bool is_audit = checks == SubnetChecks::all;
  const bool is_of_hosts = !is_audit && are_listed(snapshot.ports);
  if (!is_audit && !is_of_hosts) checks = std::min(checks, snapshot.checks);
  if (checks == SubnetChecks::none || !snapshot.why_not_discovered.empty()) return {};
  Audit audit{snapshot};
  if (is_of_hosts) {
    check_host_setups(audit);
    return std::move(audit.found);
  }
  if (snapshot.checks >= SubnetChecks::manager) {
    check_managers(audit);
  } else {
    audit.add("subnet manager", {.kind = "not_checked"_kind});
  }
  if (checks == SubnetChecks::manager) return std::move(audit.found);

  const RouteGraph graph(snapshot);
  const RouteUse use = follow_all_routes(graph);
  check_reachability(audit, graph, use);
  // A LID with two owners is no destination of the graph.
  check_lids(audit);
  check_partitions(audit);
  if (is_audit) {
    check_standbys(audit);
    check_credit_loops(audit, graph, use);
    check_link_settings(audit);
    check_guids(audit);
    check_firmware(audit);
    check_balance(audit, graph, use);
  }
  for (SubnetFinding& one : audit.found) {
    if (!snapshot.is_changing || !one.finding.is_fault() || one.finding.label() == "manager") continue;
    one.finding.severity = Severity::unknown;
    if (one.finding.subnet) one.finding.subnet->is_unsettled = true;
  }
  return std::move(audit.found);
}

}  // namespace pmad
