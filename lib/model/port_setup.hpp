// What the checks of a subnet read at a port, beyond PortInfo.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "mad/access_register.hpp"
#include "mad/subnet_setup.hpp"

namespace pmad {

// Each includes those before it. A sweep checks the manager, and a recorder also routes, LIDs and P_Keys.
enum class SubnetChecks : uint8_t { none, manager, routes, all };
inline constexpr auto kSubnetChecksNames =
    std::to_array<std::string_view>({"none", "manager", "routes", "all"});

// For the packets that leave by a port. An adapter's `in_port` is 0.
struct VlMapping {
  uint8_t in_port = 0;
  VlsBySl vls = 0;
};

// The SL that the subnet administrator gives for the path from a port to a LID.
struct PathLevel {
  Lid to{};
  uint8_t sl = 0;
};

struct PortSetup {
  bool has_pkeys = false;              // they were read
  std::vector<uint16_t> pkeys;         // in order
  std::vector<VlMapping> vl_mappings;  // of one input port, and of those that could close a credit loop
  std::vector<PathLevel> path_levels;  // in order; only of paths that could close one
  Firmware firmware;                   // at one port of each node
  // The node at the far end gave this GUID and port, which another cable has led to already.
  Guid duplicate_guid{};
  uint8_t duplicate_port = 0;

  // A bit for each SL that maps to VL15.
  uint16_t dropped_sls() const {
    unsigned dropped = 0;
    for (const VlMapping& mapping : vl_mappings) {
      for (uint8_t sl = 0; sl < kServiceLevels; ++sl)
        dropped |= vl_of(mapping.vls, sl) == kDroppingVl ? 1U << sl : 0;
    }
    return static_cast<uint16_t>(dropped);
  }
};

}  // namespace pmad
