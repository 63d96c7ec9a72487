#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <string>

#include "audit/rules.hpp"

namespace pmad {
namespace {

// A switch has one address for all its ports.
std::string owner_name(const Audit& audit, const Port& port) {
  return port.self.node->is_switch() ? audit.name_of(*port.self.node) : audit.name_of(port.self);
}

void add_duplicate(Audit& audit, std::string address, std::vector<std::string> owners, PortList ports) {
  std::erase_if(ports,
                [](const Port* port) { return port->self.node->is_switch() && !port->is_unexplored(); });
  audit.add(std::move(address),
            {.kind = "duplicate_address"_kind,
             .severity = Severity::fault,
             .count = owners.size(),
             .subnet = SubnetEvidence{std::move(owners)}},
            ports);
}

template <typename Address>
void add_shared(Audit& audit, std::string_view kind, const std::map<Address, PortList>& by_address) {
  std::set<PortList> told;  // with an LMC, two ports share several LIDs
  for (const auto& [address, ports] : by_address) {
    if (ports.size() < 2 || !told.insert(ports).second) continue;
    std::vector<std::string> owners;
    for (const Port* port : ports) owners.push_back(owner_name(audit, *port));
    add_duplicate(audit, fmt::format("{} {}", kind, address), std::move(owners), ports);
  }
}

// Discovery cannot tell two nodes with one GUID apart, so each is named by the port that leads to it.
void add_shared_node_guids(Audit& audit, const std::map<Guid, PortList>& by_claim) {
  for (const auto& [guid, ports] : by_claim) {
    const auto node = std::make_shared<Node>(Node{guid});
    const Port* first = find_port(audit.snapshot.ports, {node, ports.front()->setup->duplicate_port});
    std::vector<std::string> owners;
    if (first != nullptr)
      owners.push_back(audit.name_of(*first->self.node) +
                       (first->peer ? " at " + audit.name_of(*first->peer) : ""));
    owners.push_back("the node at " + audit.name_of(ports.front()->self));
    add_duplicate(audit, "GUID " + to_string(guid), std::move(owners), ports);
  }
}

// The ports that are up, and of a switch only the first.
PortList addressed_ports(const Ports& ports) {
  PortList addressed;
  for (const Port& port : ports) {
    const NodePtr& node = port.self.node;
    if (port.discovered && port.is_up() &&
        (addressed.empty() || addressed.back()->self.node != node || !node->is_switch()))
      addressed.push_back(&port);
  }
  return addressed;
}

}  // namespace

void check_lids(Audit& audit) {
  std::map<Lid, PortList> by_lid;
  for (const Port* port : addressed_ports(audit.snapshot.ports)) {
    // A port that is not active may hold the LID that it once had.
    if (!port->is_active()) continue;
    for (const Lid lid : audit.snapshot.routes.lids_of(*port)) by_lid[lid].push_back(port);
  }
  add_shared(audit, "LID", by_lid);
}

void check_guids(Audit& audit) {
  std::map<Guid, PortList> by_guid;
  for (const Port* port : addressed_ports(audit.snapshot.ports)) by_guid[port->self.guid].push_back(port);
  std::map<Guid, PortList> by_claim;
  for (const Port& port : audit.snapshot.ports) {
    if (port.setup && port.unexplored == Unexplored::duplicate_guid)
      by_claim[port.setup->duplicate_guid].push_back(&port);
  }
  by_guid.erase(Guid{});
  by_claim.erase(Guid{});
  add_shared(audit, "GUID", by_guid);
  add_shared_node_guids(audit, by_claim);
}

}  // namespace pmad
