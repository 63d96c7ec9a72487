// Finds a fabric's nodes by the names and GUIDs that a plan may give them.
#pragma once

#include <unordered_map>

#include "topology/topology.hpp"

namespace pmad {

// Whether the name is the firmware's default or the like, which does not tell nodes apart.
bool is_nameless(std::string_view node_name);
// The same for "GPU1.example.org mlx5_0" and "gpu1". Empty for a nameless adapter.
std::string host_key(std::string_view node_name);

class NodeIndex {
 public:
  using NodePorts = std::vector<const FabricPort*>;

  // Of the ports that discovery reached.
  explicit NodeIndex(const Ports& ports);

  // Each gives the ports in the order of their keys, or none.
  const NodePorts& with_guid(Guid node_or_port) const;
  const NodePorts& of_host(std::string_view name) const;
  // None also if several nodes have the name.
  const NodePorts& named(std::string_view name) const;
  bool is_shared(std::string_view name) const;

 private:
  std::unordered_map<Guid, NodePorts> nodes_;
  std::unordered_map<Guid, Guid> port_owners_;
  std::unordered_map<std::string, std::optional<Guid>> names_;  // empty if it is shared
  std::unordered_map<std::string, NodePorts> hosts_;
  NodePorts none_;
};

// The same for each way to write one node's name.
std::string node_key(std::string_view node_name);

}  // namespace pmad
