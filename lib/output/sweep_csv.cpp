// A row for each cable, in a form that --plan reads back.
#include <algorithm>
#include <unordered_set>

#include "health/fabric_causes.hpp"
#include "output/phy_inventory.hpp"
#include "output/sweep_report.hpp"
#include "topology/csv.hpp"
#include "topology/host_ranges.hpp"
#include "topology/name_forms.hpp"

namespace pmad {
namespace {

std::string end_cells(const CableEnd* end) {
  if (end == nullptr) return ",,";
  const Node& node = *end->node;
  return fmt::format("{},{},{}", csv_cell(node.name), end->port,
                     has_guid(node) && !node.is_listed ? to_string(node.guid) : "");
}

std::string csv_row(const CableEnd& end, const CableEnd* peer, const FabricPort* port,
                    const CableFinding* row) {
  const auto link = port != nullptr ? port->link : std::nullopt;
  const std::string finding =
      row == nullptr ? ",,"
                     : fmt::format("{},{},{}", to_string(row->trouble), kSeverityNames[raw(row->severity())],
                                   csv_cell(fmt::format("{}", fmt::join(causes_of(*row), ", "))));
  return fmt::format("{},{},{},{},{}", end_cells(&end), end_cells(peer),
                     link && link->rate ? link->rate->name() : "", link ? to_string(link->state) : "",
                     finding);
}

bool is_taken(const Ports& ports, const CableEnd& end, const CableEnd& meant_for) {
  const FabricPort* port = find_port(ports, end.key());
  return port != nullptr && port->is_up() && port->peer && port->peer->key() != meant_for.key();
}

// Hosts first, in the order in which people count.
bool comes_first(const CableEnd& a, const CableEnd& b) {
  if (a.node->is_switch != b.node->is_switch) return b.node->is_switch;
  return a.node->name != b.node->name ? natural_less(a.node->name, b.node->name) : a.key() < b.key();
}

// One end of each cable that has no row yet.
std::vector<const FabricPort*> other_cables(const Ports& ports,
                                            const std::unordered_set<PortKey, PortKeyHash>& written) {
  std::vector<const FabricPort*> sound;
  for (const FabricPort& port : ports) {
    if (!port.peer && !port.self.node->is_listed) continue;
    const bool is_second =
        port.peer && comes_first(*port.peer, port.self) && far_end_of(ports, port) != nullptr;
    const bool is_inside = port.peer && (is_aggregation_node(port.self.node->name) ||
                                         is_aggregation_node(port.peer->node->name));
    if (!is_second && !is_inside && !written.contains(port.key())) sound.push_back(&port);
  }
  std::ranges::sort(sound, comes_first, &FabricPort::self);
  return sound;
}

std::string csv_line(const Round& round, const CableEnd& end, const CableEnd* peer, const FabricPort* port,
                     const CableFinding* row) {
  const auto phy_of = [&](const CableEnd* at) {
    return phy_csv_cells(at != nullptr ? find_port(round.ports, at->key()) : nullptr);
  };
  return csv_row(end, peer, port, row) + (round.has_phy ? phy_of(&end) + phy_of(peer) : "") + '\n';
}

}  // namespace

void write_csv(const SweepReport& report, bool all, const TextSink& sink) {
  sink("node_a,port_a,guid_a,node_b,port_b,guid_b,rate,state,finding,severity,causes");
  sink((report.round.has_phy ? phy_csv_headings("a") + phy_csv_headings("b") : "") + '\n');
  const Ports& ports = report.round.ports;
  std::unordered_set<PortKey, PortKeyHash> written;
  const auto write = [&](const CableEnd& end, const CableEnd* peer, const CableFinding* row) {
    // In a plan a port has one cable, so an end where another cable is plugged in is left out.
    if (peer != nullptr && is_taken(ports, end, *peer))
      return sink(csv_line(report.round, *peer, nullptr, nullptr, row));
    if (peer != nullptr && is_taken(ports, *peer, end)) peer = nullptr;
    sink(csv_line(report.round, end, peer, find_port(ports, end.key()), row));
    if (peer != nullptr) written.insert({end.key(), peer->key()});
    if (end.node->is_listed) written.insert(end.key());
  };
  for (const CableFinding& row : report.findings) {
    const FabricPort& port = *row.port;
    if (!row.outage) {
      write(port.self, port.peer && !row.is_about_node() ? &*port.peer : nullptr, &row);
      continue;
    }
    // The hosts are in the rows, so each row need not list them all.
    const CableFinding brief{row.port, row.trouble, row.findings};
    for (const auto& [near, far] : row.outage->links) {
      write(near, &far, &brief);
    }
  }
  if (!all) return;

  for (const FabricPort* port : other_cables(ports, written))
    write(port->self, port->peer ? &*port->peer : nullptr, nullptr);
}

}  // namespace pmad
