// A cabling plan in the fabric's own terms: which port each end of a planned cable is.
#pragma once

#include "topology/cabling_plan.hpp"
#include "topology/topology.hpp"

namespace pmad {

struct ExpectedCable {
  std::array<CableEnd, 2> ends;  // a node that is not in the fabric is made up from the plan
  std::optional<PlannedRate> rate;
  size_t row = 0;

  const CableEnd& other_than(PortKey key) const { return ends[ends[0].key() == key ? 1 : 0]; }
};

struct PortKeyHash {
  size_t operator()(PortKey key) const { return (raw(key.first) * 0x9e3779b97f4a7c15) + key.second; }
};

struct MatchedPlan {
  std::vector<ExpectedCable> cables;
  std::unordered_map<PortKey, size_t, PortKeyHash> by_port;
  std::vector<std::string> remarks;  // what could not be checked in full, safe to print
  size_t recognised = 0;             // cables with a switch, or both ends, in the fabric

  // Null if the plan has none there.
  const ExpectedCable* cable_at(PortKey key) const;
};

// A node is found by its name, else by its GUID, else by its place. One that is not found is looked for among
// the unreached ports and in `earlier`. Throws with file and row if the plan cannot be right.
MatchedPlan match_plan(const CablingPlan& plan, const Ports& ports, const Ports& earlier);

// False for a node that only a plan names.
bool has_guid(const Node& node);

// Gives each port that is down or unexplored the peer that the plan has for it.
void add_planned_peers(Ports& ports, const MatchedPlan& plan);

// These throw if the file has next to nothing in common with the fabric.
void check_same_fabric(const MatchedPlan& plan, const Ports& ports, const std::string& file);
void check_same_fabric(const Ports& baseline, const Ports& ports, const std::string& file);

}  // namespace pmad
