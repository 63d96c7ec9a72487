// What the rules of this folder share. Each has a file of its own.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "audit/route_graph.hpp"
#include "model/port_names.hpp"
#include "model/subnet_finding.hpp"

namespace pmad {

// More subjects than this with one cause are told as one.
inline constexpr size_t kMostToldApart = 8;

struct Audit {
  const FabricSnapshot& snapshot;
  const PortNames name_of{snapshot.ports};
  SubnetFindings found;

  // About something that is no device, such as the subnet manager. It showed at `ports`.
  SubnetFinding& add(std::string name, Finding finding, const PortList& ports = {});
  SubnetFinding& add_at_node(const NodePtr& node, Finding finding);
  void add_on_cable(const Port& near, Finding finding);
  // Adds nothing without ports.
  void add_unread(std::string_view what, const PortList& ports);
};

// The hosts of adapters and the short names of switches, as a host list.
std::string owners_of(const PortList& ports);
// It is an active port of a host. An aggregation node is no host.
bool is_of_a_live_host(const Port& port);

void check_managers(Audit& audit);
void check_standbys(Audit& audit);
void check_reachability(Audit& audit, const RouteGraph& graph, const RouteUse& use);
void check_credit_loops(Audit& audit, const RouteGraph& graph, const RouteUse& use);
void check_balance(Audit& audit, const RouteGraph& graph, const RouteUse& use);
void check_partitions(Audit& audit);
void check_link_settings(Audit& audit);
void check_lids(Audit& audit);
void check_guids(Audit& audit);
void check_firmware(Audit& audit);
// For a list of RoCE hosts.
void check_host_setups(Audit& audit);

}  // namespace pmad
