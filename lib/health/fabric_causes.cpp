#include "health/fabric_causes.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "health/fabric_layout.hpp"
#include "topology/host_ranges.hpp"
#include "topology/name_forms.hpp"
#include "topology/node_index.hpp"

namespace pmad {
namespace {

auto standing_of(Severity severity, Trouble trouble) { return std::pair(-raw(severity), trouble); }

// A technician cannot find a node by the firmware's default name.
std::string place_name(const CableEnd& end) {
  if (!is_nameless(end.node->name) || !has_guid(*end.node)) return end.name();
  return std::string(trimmed(fmt::format("{} {} port {}", end.node->name, end.node->guid, end.port)));
}

Finding finding_of(const LayoutFinding& layout) {
  const FabricPort& port = *layout.port;
  Finding finding{.kind = layout.kind,
                  .severity = layout.kind == FindingKind::miswired ? Severity::fault : Severity::note,
                  .port = port.self.name(),
                  .far_end = port.peer ? place_name(*port.peer) : "",
                  .detail = layout.other ? place_name(*layout.other) : layout.rail};
  if (layout.count > 0) finding.count = layout.count;
  if (layout.usual > 0) finding.threshold = layout.usual;
  return finding;
}

LayoutFindings layout_findings(const Ports& ports, const Criteria& criteria) {
  if (criteria.plan == nullptr && criteria.since == nullptr) return compare_with_pattern(ports);
  LayoutFindings findings =
      criteria.plan != nullptr ? compare_with_plan(ports, *criteria.plan) : LayoutFindings();
  if (criteria.since != nullptr)
    std::ranges::move(compare_with_baseline(ports, *criteria.since), std::back_inserter(findings));
  return findings;
}

// A cable keeps one row, which begins with the end of its worst finding.
void add_to_row(CableFinding& row, const LayoutFinding& layout) {
  Finding finding = finding_of(layout);
  const Trouble trouble = trouble_of(finding);
  if (standing_of(row.severity(), row.trouble) <= standing_of(finding.severity, trouble)) {
    finding.side = row.port == layout.port ? Side::near : Side::far;
    row.findings.insert(
        std::ranges::find(row.findings.begin() + 1, row.findings.end(), Severity::note, &Finding::severity),
        std::move(finding));
    return;
  }
  for (Finding& other : row.findings) {
    if (row.port != layout.port) other.side = other.side == Side::far ? Side::near : Side::far;
  }
  row.findings.insert(row.findings.begin(), std::move(finding));
  if (row.port != layout.port) row.far = std::exchange(row.port, layout.port);
  row.trouble = trouble;
  row.belongs = layout.kind == FindingKind::miswired ? layout.other : std::nullopt;
}

void add_layout(std::vector<CableFinding>& cables, const Ports& ports, const LayoutFindings& findings) {
  if (findings.empty()) return;
  const auto cable_of = [&](const FabricPort& port) {
    const FabricPort* far = far_end_of(ports, port);
    return far != nullptr ? std::min(port.key(), far->key()) : port.key();
  };
  std::unordered_map<PortKey, size_t, PortKeyHash> rows;
  for (size_t row = 0; row < cables.size(); ++row) rows[cable_of(*cables[row].port)] = row;
  for (const LayoutFinding& layout : findings) {
    const Finding finding = finding_of(layout);
    CableFinding alone{layout.port, trouble_of(finding), {finding}};
    if (!alone.is_about_node()) alone.far = far_end_of(ports, *layout.port);
    if (layout.kind == FindingKind::miswired) alone.belongs = layout.other;
    const size_t row = alone.is_about_node()
                           ? cables.size()
                           : rows.try_emplace(cable_of(*layout.port), cables.size()).first->second;
    if (row == cables.size()) {
      cables.push_back(std::move(alone));
    } else {
      add_to_row(cables[row], layout);
    }
  }
}

// It is named for the host, or for the switches as a host list.
FabricPort stand_in_for(const Outage& outage) {
  auto node = std::make_shared<Node>(*outage.nodes.front());
  if (outage.nodes.size() > 1) {
    std::vector<std::string> names;
    names.reserve(outage.nodes.size());
    for (const auto& other : outage.nodes)
      names.emplace_back(is_nameless(other->name) ? to_string(other->guid)
                                                  : std::string(switch_name(other->name)));
    node->name = fold_hosts(std::move(names));
  }
  if (!outage.host.empty()) node->name = outage.host;
  return {.self = {node, node->guid, 0}};
}

void add_outages(std::vector<CableFinding>& cables, std::vector<Outage> outages) {
  if (outages.empty()) return;
  std::unordered_map<PortKey, std::pair<OutageFinding*, PortKey>, PortKeyHash> links;
  std::vector<CableFinding> rows;
  for (Outage& found : outages) {
    const auto outage = std::make_shared<OutageFinding>(OutageFinding{std::move(found)});
    outage->stand_in = stand_in_for(*outage);
    for (const auto& [near, far] : outage->links)
      links[near.key()] = links[far.key()] = {outage.get(), near.key()};
    const Finding finding{.kind = FindingKind::outage,
                          .severity = outage->is_silent ? Severity::unknown : Severity::fault,
                          .port = outage->stand_in.self.node->name,
                          .count = outage->links.size()};
    rows.push_back({&outage->stand_in, trouble_of(finding), {finding}, nullptr, {}, outage});
  }
  for (CableFinding& cable : cables) {
    const FabricPort& port = *cable.port;
    const bool is_live = port.discovered && port.is_up() && port.unexplored.empty();
    const auto link = is_live ? links.end() : links.find(port.key());
    if (link == links.end() || (link->second.first->is_silent && cable.is_fault())) {
      rows.push_back(std::move(cable));
    } else {
      link->second.first->effects[link->second.second] = std::move(cable.findings);
    }
  }
  cables = std::move(rows);
}

}  // namespace

void find_causes(std::vector<CableFinding>& cables, const Ports& ports, const Criteria& criteria) {
  // A list of RoCE hosts has no cables, and without discovery nothing is known of them.
  if (std::ranges::none_of(
          ports, [](const FabricPort& port) { return port.discovered && !port.self.node->is_listed; }))
    return;
  add_outages(cables, find_outages(ports, criteria.plan, criteria.since));
  add_layout(cables, ports, layout_findings(ports, criteria));
  std::ranges::stable_sort(
      cables, {}, [](const CableFinding& cable) { return standing_of(cable.severity(), cable.trouble); });
}

}  // namespace pmad
