// Numbers the nodes, ports and cables of a page.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "page/entries.hpp"

namespace pmad {

// It has those of the snapshot, and those that are gone or only planned.
class FabricIndex {
 public:
  struct IndexedNode {
    NodePtr node;
    std::set<std::string> other_names;  // that it had in the window
  };
  struct IndexedPort {
    PortRef ref;
    size_t node = 0;
    const Port* seen = nullptr;  // null unless it is in the snapshot
    bool has_cable = false;
  };
  struct IndexedCable {
    size_t first = 0;
    std::optional<size_t> second;
    bool is_current = false;  // or a port of it leads elsewhere at the end of the window
    Mark worst = Mark::ok;    // of its entries
    const CableDetails* details = nullptr;
  };

  // The report must outlive this.
  FabricIndex(const Report& report, const std::vector<PageEntry>& entries);

  // These are for what the entries name.
  size_t number_of(const NodePtr& node) const { return node_numbers_.at(PortRef{node}); }
  size_t number_of(const CableEnds& cable) const { return cable_numbers_.at(key_for(cable)); }

  std::vector<IndexedNode> nodes;
  std::vector<IndexedPort> ports;
  std::vector<IndexedCable> cables;

 private:
  using CableKey = std::pair<PortRef, std::optional<PortRef>>;
  static CableKey key_for(const CableEnds& cable);

  size_t add_node(const NodePtr& node);
  size_t add_port(const PortRef& port);
  IndexedCable& add_cable(const CableEnds& ends, bool may_be_current);
  void add_empty_ports_of_gone_nodes(const Ports& baseline);

  std::map<PortRef, size_t> node_numbers_;
  std::map<PortRef, size_t> port_numbers_;
  std::map<CableKey, size_t> cable_numbers_;
};

}  // namespace pmad
