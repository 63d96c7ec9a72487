// Nodes and ports, each with its cable and with what was read there.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "counters/phy_reading.hpp"
#include "counters/port_reading.hpp"
#include "history/rail_setup.hpp"
#include "history/wall_clock.hpp"
#include "mad/class_port_info.hpp"
#include "mad/details.hpp"
#include "mad/smp.hpp"
#include "model/host_ranges.hpp"
#include "model/port_setup.hpp"

namespace pmad {

// An aggregation node is inside a switch, and has no cable. A listed host is in a file of RoCE hosts.
// `subnet` is for a subject that is no device, such as the subnet manager or a LID, and is in no snapshot.
enum class Role : uint8_t { adapter, switch_, aggregation, listed, subnet };
inline constexpr auto kRoleNames =
    std::to_array<std::string_view>({"adapter", "switch", "internal", "listed", "subnet"});

Role role_of(bool is_switch, std::string_view description, uint16_t device_id);

struct Node {
  Guid guid{};       // zero for a listed host, and for a node of which a plan gives only the name
  std::string name;  // other people's text
  Role role = Role::adapter;
  uint16_t device_id = 0;
  uint32_t vendor_id = 0;
  std::vector<std::string> aliases;  // what it was called before a map named it
  std::optional<Gid> address;        // of a listed host
  // By which discovery reached it. It is out of date on a port that is not `discovered` in this round.
  std::optional<DirectedRoute> route;
  uint16_t pkey_slots = 0;  // of each port; of a switch, those that it can enforce

  bool has_guid() const { return guid != Guid{}; }
  bool is_switch() const { return role == Role::switch_; }
  bool is_aggregation() const { return role == Role::aggregation; }
  bool is_listed() const { return role == Role::listed; }
};
using NodePtr = std::shared_ptr<const Node>;

// It still has the firmware's description, as while its host boots.
bool is_unnamed_adapter(const Node& node);

// "leaf1" for a managed switch, and the GUID for a node without a name of its own.
std::string short_name(const Node& node);

// A node name map.
using NodeNames = std::map<Guid, std::string>;
// The same node, unless the map gives it another name.
NodePtr named_by(const NodeNames& names, const NodePtr& node);

// A port's identity, which outlasts its LID and its name: the node's GUID and the port's number. Without a
// GUID, the node's name stands in its place.
struct PortRef {
  NodePtr node;
  uint8_t port = 0;
  Guid guid{};  // the port's own; zero if it is not known

  // Port 0 of the same node, which sorts before the others and so serves as the node's key.
  PortRef whole_node() const { return {node}; }
  std::strong_ordering operator<=>(const PortRef& other) const {
    if (node->guid != other.node->guid) return node->guid <=> other.node->guid;
    if (node->has_guid() || node->name == other.node->name) return port <=> other.port;
    return natural_less(node->name, other.node->name) ? std::strong_ordering::less
                                                      : std::strong_ordering::greater;
  }
  bool operator==(const PortRef& other) const { return port == other.port && (*this <=> other) == 0; }
};

// The one port that an entry of a list of RoCE hosts stands for.
PortRef listed_port(const std::string& entry, std::optional<Gid> address);

// Why discovery could not look beyond a port.
enum class Unexplored : uint8_t { no, silent_peer, no_port_info, duplicate_guid, too_far };
inline constexpr auto kUnexploredTexts =
    std::to_array<std::string_view>({"", "no answer to discovery", "no answer to PortInfo",
                                     "leads to a duplicate GUID", "too many hops for discovery"});

// Whether a link's physical layer sends again what FEC cannot correct.
enum class Plr : uint8_t { not_asked, off, on, unknown };

// What pmad says of a port that was read through it. It is empty with extra_attributes = false.
struct PmadFacts {
  uint64_t totals_id = 0;
  std::string host;
  std::string port;
  // These two come with a verdict. A host that is listed more than once has its rails at the first entry.
  std::optional<WallTime> judged_until;  // by the host's clock
  std::vector<Rail> rails;
};

struct Port {
  PortRef self;
  std::optional<PortRef> peer;  // as last seen, and never from a plan
  std::optional<LinkInfo> link;
  Lid lid{};                // of its agent; a switch's ports share one
  bool discovered = false;  // or only known from a cache or an earlier round
  Unexplored unexplored = Unexplored::no;
  uint8_t sl = 0;             // of the path to its agent
  bool agent_failed = false;  // `error` is the agent's, so other requests may still reach the port

  std::string error;  // empty if the port was read
  Capabilities capabilities;
  PortReading counters;
  Details details;
  std::shared_ptr<const PmadFacts> pmad;
  std::shared_ptr<const PhyReading> phy;  // null unless its physical layer was asked for
  Plr plr = Plr::not_asked;

  std::optional<PortSettings> settings;  // if its own PortInfo was read
  std::optional<ManagerInfo> manager;    // if it says that it runs one; of a switch, at port 1
  std::shared_ptr<const PortSetup> setup;
  // Returns a copy of the set-up that no other port shares.
  PortSetup& setup_to_change();

  // True if both readings are of the same agent and the same totals, so that they can be subtracted.
  bool continues(const Port& earlier) const {
    const bool same_totals =
        pmad && earlier.pmad ? pmad->totals_id == earlier.pmad->totals_id : pmad == earlier.pmad;
    return error.empty() && earlier.error.empty() && same_totals;
  }
  bool is_up() const { return link && link->is_up(); }
  bool is_active() const { return link && link->state == PortState::active; }
  bool is_down() const { return link && !link->is_up(); }
  bool is_unexplored() const { return unexplored != Unexplored::no; }
  // The name under which its uncorrectable FEC blocks are counted, which depends on PLR.
  std::string_view blocks_counter() const;
  // Whether it has a cable, or had one.
  bool has_cable() const;
};

// Sorted by `self`.
using Ports = std::deque<Port>;

using PortList = std::vector<const Port*>;

void sort_ports(Ports& ports);
// Whether they are those of a list of RoCE hosts.
inline bool are_listed(const Ports& ports) { return !ports.empty() && ports.front().self.node->is_listed(); }
// Null if there is none.
const Port* find_port(const Ports& ports, const PortRef& ref);
// The port at the other end of its cable, if that is listed and agrees.
const Port* far_end_of(const Ports& ports, const Port& port);

// The same for each of the ports, with one search for each cable.
PortList far_ends_of(const Ports& ports);

// Puts what `change` returns in the place of each node, and calls it once for each.
void change_nodes(Ports& ports, const std::function<NodePtr(const NodePtr&)>& change);
void name_nodes(Ports& ports, const NodeNames& names);

// Gives each port that is down or unexplored the peer that it had, unless that is now cabled elsewhere.
void remember_cables(Ports& ports, const Ports& earlier);
// Does that, and adds the earlier ports that discovery did not reach, unless something else has taken their
// place. They get `error`, unless their link is down.
void add_unreached(Ports& ports, const Ports& earlier, std::string_view error);

}  // namespace pmad
