// What the kernel says of a RoCE port's network interface, or of each member if that is a bond.
#pragma once

#include <map>
#include <vector>

#include "base/time.hpp"
#include "history/rail_setup.hpp"

namespace pmad {

// A reading costs dozens of firmware commands, so it is taken for a question, for a change of the link, and
// otherwise this often.
inline constexpr Duration kEthernetPeriod = 1min;

struct BondMember {
  // `unused` has a link, which LACP has left out.
  enum class State : uint8_t { up, down, unused };
  static constexpr auto kStateNames = std::to_array<std::string_view>({"up", "down", "unused"});

  State state = State::up;
  std::string down_reason;

  bool operator==(const BondMember&) const = default;
};

struct EthernetReading {
  std::map<std::string, uint64_t> counts;  // by EthernetCounter's names; what the driver lacks is left out
  RailSetup setup;
  std::string down_reason;  // empty while the link is up, or if the driver gives none
  std::map<std::string, BondMember> members;
  std::map<std::string, uint64_t> gid_indexes;  // by RoCE version, address and interface

  bool operator==(const EthernetReading&) const = default;
};

}  // namespace pmad
