// The state of a port and its adapter at one time, and what was expected of them then.
#pragma once

#include <set>
#include <vector>

#include "base/shared.hpp"
#include "base/time.hpp"
#include "history/link.hpp"
#include "history/rail_setup.hpp"

namespace pmad {

using NameSet = std::set<std::string>;

struct PcieLink {
  uint8_t lanes = 0;
  double gigatransfers = 0;  // per second

  bool is_below(const PcieLink& other) const {
    return lanes < other.lanes || gigatransfers < other.gigatransfers;
  }
  // "x16 32 GT/s".
  std::string name() const { return fmt::format("x{} {:g} GT/s", lanes, gigatransfers); }
  bool operator==(const PcieLink&) const = default;
};

// One link on the way from an adapter to its root port.
struct PcieHop {
  PcieLink link;
  std::optional<PcieLink> allowed;  // by both of its ends
  std::string address;              // of the switch whose uplink it is; empty for the adapter's own link

  bool operator==(const PcieHop&) const = default;
};

// A device that is lent to another network namespace, or has become part of a bond, leaves sysfs without a
// fault.
enum class Excuse : uint8_t { none, lent, bonded };
inline constexpr auto kExcuseNames = std::to_array<std::string_view>({"none", "lent", "bonded"});

struct AdapterState {
  std::vector<PcieHop> pcie;  // the adapter's own first
  bool lacks_verbs = false;   // it has had no uverbs file for too long
  Excuse excuse = Excuse::none;
  std::string firmware;

  bool operator==(const AdapterState&) const = default;
};

// The best that the port has shown, in any boot since `pmactl forget`.
struct Expected {
  bool active = false;
  bool carries_rdma = false;
  std::optional<LinkRate> rate;
  std::vector<PcieLink> pcie;  // by hop
  bool is_accepted = false;    // an operator has said that these rates are right
  bool accepts_init = false;   // and that the port need not become active
  size_t members = 0;          // of its bond
  NameSet spare_members;  // that were down when an operator accepted the present, and have been ever since
  RailSetup accepted_setup;

  bool operator==(const Expected&) const = default;
};

struct Condition {
  Time since;
  std::optional<Link> link;         // without its LID; empty if it could not be read
  std::optional<Time> state_since;  // empty if the link has had no other state
  Shared<AdapterState> adapter;
  Shared<Expected> expected;
  bool shows_errors = false;  // an error counter can be read
  Shared<NameSet> unreadable;
  Shared<NameSet> saturated;
  Shared<RailSetup> setup;
  size_t members = 0;
  Shared<NameSet> lost_members;  // of those

  bool has_state(LinkState state) const { return link && link->state == state; }
  bool operator==(const Condition&) const = default;
};

}  // namespace pmad
