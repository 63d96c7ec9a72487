// A subnet as a list of ports, each with its cable and with what a sweep read there.
#pragma once

#include <deque>
#include <memory>

#include "counters/port_reading.hpp"
#include "mad/class_port_info.hpp"
#include "mad/details.hpp"
#include "mad/smp.hpp"
#include "topology/node_names.hpp"

namespace pmad {

struct Node {
  Guid guid{};
  std::string name;  // other people's text
  bool is_switch = false;
  uint16_t device_id = 0;
  uint32_t vendor_id = 0;
  bool is_listed = false;  // in a file of RoCE hosts, and so reached by address
  std::optional<Gid> address;
  // By which discovery reached it. It is out of date on a port that is not `discovered` in this round.
  std::optional<DirectedRoute> route;
};

// What stays the same when LIDs change: the node's GUID and the port's number.
using PortKey = std::pair<Guid, uint8_t>;

struct CableEnd {
  std::shared_ptr<const Node> node;
  Guid guid{};  // the port's
  uint8_t port = 0;

  PortKey key() const { return {node->guid, port}; }
  // "leaf3 port 21". It holds other people's text.
  std::string name() const {
    return node->is_listed ? node->name : fmt::format("{} port {}", node->name, port);
  }
};

// What pmad says of a port that was read through it. It is empty with extra_attributes = false.
struct PmadFacts {
  uint64_t totals_id = 0;
  std::string host;
  std::string port;
};

struct PhyReading;

struct FabricPort {
  CableEnd self;
  std::optional<CableEnd> peer;  // where the link is down or unexplored, the one that it had before
  std::optional<LinkInfo> link;
  Lid lid{};                    // of its agent; a switch's ports share one
  bool discovered = false;      // or only known from a cache or an earlier round
  std::string_view unexplored;  // why discovery could not look beyond it
  // The node beyond it claims to be this other port, whose cable leads elsewhere: two nodes share a GUID.
  std::optional<PortKey> duplicate_of;
  uint8_t sl = 0;  // of the path to its agent

  std::string error;  // empty if the port was read
  Capabilities capabilities;
  PortReading counters;
  Details details;
  std::shared_ptr<PmadFacts> pmad;
  std::shared_ptr<const PhyReading> phy;  // null unless its physical layer was asked for

  PortKey key() const { return self.key(); }
  // True if both readings are of the same agent and the same totals, so that they can be subtracted.
  bool continues(const FabricPort& earlier) const {
    const bool same_totals =
        pmad && earlier.pmad ? pmad->totals_id == earlier.pmad->totals_id : pmad == earlier.pmad;
    return error.empty() && earlier.error.empty() && same_totals;
  }
  bool is_up() const { return link && link->is_up(); }
  bool is_down() const { return link && !link->is_up(); }
};

// Sorted by key.
using Ports = std::deque<FabricPort>;

void sort_ports(Ports& ports);
// Null if there is none.
const FabricPort* find_port(const Ports& ports, PortKey key);
// The port at the other end of its cable, if that is listed and agrees.
const FabricPort* far_end_of(const Ports& ports, const FabricPort& port);

// Gives each port that is down or unexplored the peer that it had, unless that is now cabled elsewhere.
void remember_cables(Ports& ports, const Ports& earlier);
// Adds the earlier ports that discovery did not reach, unless something else has taken their place.
void add_unreached(Ports& ports, const Ports& earlier);

}  // namespace pmad
