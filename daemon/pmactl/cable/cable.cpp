// cable [TARGET [PORT]].
#include <nlohmann/json.hpp>
#include <thread>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "health/phy_rules.hpp"
#include "output/finding_json.hpp"
#include "output/phy_json.hpp"
#include "output/phy_text.hpp"
#include "port/connection.hpp"
#include "port/site_files.hpp"
#include "sweep/discovery.hpp"
#include "sweep/phy_sweep.hpp"
#include "sweep/reachable.hpp"
#include "topology/named_ports.hpp"

namespace pmad {
namespace {

PortKey named_port(const Connection& connection, const Ports& ports) {
  const Options& options = connection.options;
  const NamedPorts named = find_named(ports, connection.node_names, options.target, options.port);
  if (named.ports.empty())
    fail("\"{}\" is not a LID, a GID or the name of a node on this subnet", options.target);
  require_one_node(named, options.target);
  const CableEnd& found = named.ports.front()->self;
  return {found.node->guid, options.port.value_or(found.node->is_switch ? 0 : found.port)};
}

PortKey addressed_port(Connection& connection, const Ports& ports) {
  const Options& options = connection.options;
  const Lid lid = options.target.empty() ? connection.local.lid : connection.target_address().path.lid;
  auto found = std::ranges::find(ports, lid, &FabricPort::lid);
  if (found == ports.end())
    found = std::ranges::find(ports, with_path_bits(lid, connection.local.lmc, 0), &FabricPort::lid);
  if (found == ports.end()) fail("discovery found no port with LID {}", lid);
  const Node& node = *found->self.node;
  return {node.guid, options.port.value_or(node.is_switch ? 0 : found->self.port)};
}

// The port that was named, and then the other end of its cable if the link is up.
Ports find_cable_ends(Connection& connection) {
  const Options& options = connection.options;
  if (connection.local.is_roce)
    fail("{} is a RoCE port, and only InfiniBand serves the physical layer in band", connection.local.name);
  Ports ports = discover(connection.smp(), connection.node_names);
  rule_out_unreachable(ports);
  const bool is_name = !options.target.empty() && !options.target_is_guid && is_node_name(options.target);
  const PortKey key = is_name ? named_port(connection, ports) : addressed_port(connection, ports);
  if (key.second == 0) fail("a switch has many cables: give the number of a port after TARGET");
  const FabricPort* near = find_port(ports, key);
  if (near == nullptr) fail("discovery did not find port {} of node {}", key.second, key.first);
  Ports ends{*near};
  if (const FabricPort* far = far_end_of(ports, *near)) ends.push_back(*far);
  return ends;
}

void read_cable_ends(Connection& connection, const VsKeys& keys, Ports& ends) {
  const PhySweeper sweeper{connection.router, connection.options.route, keys};
  std::vector<FabricPort*> wanted;
  for (FabricPort& end : ends) wanted.push_back(&end);
  sweeper.read(wanted, PhyDepth::all, {});
  if (!connection.options.interval_s) return;
  Ports first = ends;
  sort_ports(first);
  std::this_thread::sleep_for(interval_of(connection.options));
  sweeper.read(wanted, PhyDepth::all, first);
}

std::string name_of_end(const FabricPort& end) {
  return fmt::format("{} port {}", end.self.node->name, end.self.port);
}

std::vector<Finding> judge_cable_ends(const Ports& ends) {
  std::vector<Finding> findings;
  for (const FabricPort& end : ends) {
    for (Finding& finding : judge_phy(*end.phy, std::nullopt, Side::near)) {
      finding.port = name_of_end(end);
      findings.push_back(std::move(finding));
    }
  }
  std::ranges::stable_partition(findings, &Finding::is_fault);
  return findings;
}

void print_cable_json(const Ports& ends, const std::vector<Finding>& findings) {
  Json json{{"ends", Json::array()}, {"findings", Json::array()}};
  for (const FabricPort& end : ends) {
    json["ends"].push_back({{"node", end.self.node->name},
                            {"node_guid", to_string(end.self.node->guid)},
                            {"port", end.self.port},
                            {"lid", raw(end.lid)},
                            {"phy", phy_json(*end.phy)}});
  }
  for (const Finding& finding : findings) json["findings"].push_back(finding_json(finding));
  fmt::print("{}\n", to_text(json, 2));
}

void print_cable_text(const Ports& ends, const std::vector<Finding>& findings) {
  std::vector<NamedPhy> columns;
  for (const FabricPort& end : ends) columns.push_back({name_of_end(end), end.phy.get()});
  fmt::print("{}", side_by_side(columns));
  const auto say = [](std::string_view kind, const std::string& port, const std::string& text) {
    fmt::print("{}: {}: {}\n", kind, printable(port), printable(text));
  };
  for (const Finding& finding : findings)
    say(kSeverityNames.at(raw(finding.severity)), finding.port, phy_finding_text(finding));
  for (const NamedPhy& end : columns) {
    if (!end.reading->unavailable.empty()) say("not available", end.name, end.reading->unavailable);
  }
}

}  // namespace

int cable_command(const Options& options) {
  const VsKeys keys = load_vs_keys(options.vs_key_file);
  Connection connection(options);
  Ports ends = find_cable_ends(connection);
  read_cable_ends(connection, keys, ends);
  const std::vector<Finding> findings = judge_cable_ends(ends);
  options.json ? print_cable_json(ends, findings) : print_cable_text(ends, findings);
  if (std::ranges::any_of(findings, &Finding::is_fault)) return kExitFault;
  const auto is_whole = [](const FabricPort& end) { return end.phy->unavailable.empty(); };
  return std::ranges::all_of(ends, is_whole) ? 0 : kExitPartial;
}

}  // namespace pmad
