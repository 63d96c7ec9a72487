// A row for each cable, in a form that --plan reads back.
#include <algorithm>
#include <unordered_set>

#include <set>

#include "csv/csv.hpp"
#include "model/host_ranges.hpp"
#include "model/name_forms.hpp"
#include "render/outputs.hpp"
#include "render/phy_inventory.hpp"
#include "render/report_text.hpp"

namespace pmad {
namespace {

std::string end_cells(const PortRef* end) {
  if (end == nullptr) return ",,";
  const Node& node = *end->node;
  return fmt::format("{},{},{}", csv_cell(node.name), end->port, node.has_guid() ? to_string(node.guid) : "");
}

std::string finding_cells(const Finding& worst, const std::vector<std::string>& causes) {
  return fmt::format("{},{},{}", worst.label(), kSeverityNames[raw(worst.severity)],
                     csv_cell(fmt::format("{}", fmt::join(causes, ", "))));
}

bool is_taken(const Ports& ports, const PortRef& end, const PortRef& meant_for) {
  const Port* port = find_port(ports, end);
  return port != nullptr && port->is_up() && port->peer && port->peer != meant_for;
}

// Hosts first, in the order in which people count.
bool comes_first(const PortRef& a, const PortRef& b) {
  if (a.node->is_switch() != b.node->is_switch()) return b.node->is_switch();
  return a.node->name != b.node->name ? natural_less(a.node->name, b.node->name) : a < b;
}

// One end of each cable that has no row yet.
PortList other_cables(const Ports& ports, const std::set<PortRef>& written) {
  PortList sound;
  for (const Port& port : ports) {
    if (!port.self.node->is_listed() && (!port.peer || !port.has_cable())) continue;
    const bool is_second =
        port.peer && comes_first(*port.peer, port.self) && far_end_of(ports, port) != nullptr;
    if (!is_second && !written.contains(port.self)) sound.push_back(&port);
  }
  std::ranges::sort(sound, comes_first, &Port::self);
  return sound;
}

std::string csv_line(const FabricSnapshot& round, const PortRef& end, const PortRef* peer,
                     std::string_view finding) {
  const Port* port = find_port(round.ports, end);
  const auto link = port != nullptr ? port->link : std::nullopt;
  std::string line =
      fmt::format("{},{},{},{},{}", end_cells(&end), end_cells(peer),
                  link && link->rate ? link->rate->name() : "", link ? to_string(link->state) : "", finding);
  if (round.has_phy)
    line += phy_csv_cells(port) + phy_csv_cells(peer != nullptr ? find_port(round.ports, *peer) : nullptr);
  return line + '\n';
}

// It has no ends, so the table still reads as a plan.
std::string subnet_line(const Report& report, const Subject& subject) {
  std::vector<std::string> causes = causes_of(report, subject);
  causes.front().insert(0, subject_name(report, subject) + ": ");
  const std::string no_phy = report.snapshot->has_phy ? phy_csv_cells(nullptr) + phy_csv_cells(nullptr) : "";
  return fmt::format(",,,,,,,,{}{}\n", finding_cells(subject.worst(), causes), no_phy);
}

}  // namespace

void write_sweep_csv(const Report& report, bool all, const TextSink& sink) {
  const FabricSnapshot& round = *report.snapshot;
  sink("node_a,port_a,guid_a,node_b,port_b,guid_b,rate,state,finding,severity,causes");
  sink((round.has_phy ? phy_csv_headings("a") + phy_csv_headings("b") : "") + '\n');
  std::set<PortRef> written;
  const auto write = [&](const PortRef& end, const PortRef* peer, std::string_view finding) {
    // In a plan a port has one cable, so an end where another cable is plugged in is left out.
    if (peer != nullptr && is_taken(round.ports, end, *peer))
      return sink(csv_line(round, *peer, nullptr, finding));
    if (peer != nullptr && is_taken(round.ports, *peer, end)) peer = nullptr;
    sink(csv_line(round, end, peer, finding));
    if (peer != nullptr) written.insert({end, *peer});
    if (end.node->is_listed()) written.insert(end);
  };
  for (const Subject& subject : report.subjects) {
    if (subject.kind == Subject::Kind::subnet) {
      sink(subnet_line(report, subject));
      continue;
    }
    if (!subject.outage) {
      write(subject.near, subject.far ? &*subject.far : nullptr,
            finding_cells(subject.worst(), causes_of(report, subject)));
      continue;
    }
    // The hosts are in the rows, so each row need not list them all.
    for (const auto& [near, far] : subject.outage->links)
      write(near, &far, finding_cells(subject.worst(), causes_of(subject.findings())));
  }
  if (!all) return;
  for (const Port* port : other_cables(round.ports, written))
    write(port->self, port->peer ? &*port->peer : nullptr, ",,");
}

}  // namespace pmad
