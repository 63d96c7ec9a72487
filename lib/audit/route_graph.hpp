// A snapshot's switches and hosts as numbers, and the walks through their forwarding tables.
#pragma once

#include <bitset>
#include <cstdint>
#include <map>
#include <tuple>
#include <vector>

#include "model/snapshot.hpp"

namespace pmad {

struct RouteGraph {
  static constexpr uint32_t kNone = UINT32_MAX;

  struct Switch {
    const Port* first_port = nullptr;
    const ForwardingTable* table = nullptr;  // null if none was read
    uint32_t first_exit = 0;                 // that of port 0; the other ports follow by number
    uint32_t exit_count = 0;
    std::vector<uint32_t> hosts;
  };
  struct Exit {
    const Port* port = nullptr;  // null if the switch has no such port
    uint32_t owner = 0;
    uint32_t to_switch = kNone;  // these two only over an active link
    uint32_t to_host = kNone;
  };
  // An active port of a host, at a switch.
  struct Host {
    const Port* port = nullptr;
    uint32_t leaf = 0;
  };
  // A LID that several ports share is not a destination.
  struct Destination {
    Lid lid{};
    uint32_t host = 0;
  };

  // The snapshot must outlive this.
  explicit RouteGraph(const FabricSnapshot& snapshot);

  uint8_t number_of(uint32_t exit) const {
    return static_cast<uint8_t>(exit - switches[exits[exit].owner].first_exit);
  }
  // A host sends nothing to itself.
  bool sends_to(uint32_t leaf, const Destination& destination) const {
    return switches[leaf].hosts.size() > (hosts[destination.host].leaf == leaf ? 1 : 0);
  }
  // The exits from a leaf to the destination's host, which must be reachable.
  std::vector<uint32_t> path(uint32_t leaf, const Destination& destination) const;

  std::vector<Switch> switches;
  std::vector<Exit> exits;
  std::vector<Host> hosts;
  std::vector<uint32_t> leaves;  // the switches that have hosts
  std::vector<Destination> destinations;
};

// Where and why some walks ended early.
struct RouteDefect {
  uint32_t at = 0;  // the switch
  TracedPath::End end{};
  uint8_t port = kNoRoute;

  auto operator<=>(const RouteDefect&) const = default;
};

// What the routes between all hosts use.
struct RouteUse {
  // For each defect, the destinations that each set of leaves cannot reach.
  std::map<RouteDefect, std::map<std::vector<uint32_t>, std::vector<uint32_t>>> defects;
  // These two cover the routes that arrive, and are indexed by exit. The first has the ports by which those
  // routes leave the next switch.
  std::vector<std::bitset<256>> next_ports;
  std::vector<uint32_t> destinations_by_exit;
};

// It looks at each switch once for each destination.
RouteUse follow_all_routes(const RouteGraph& graph);

}  // namespace pmad
