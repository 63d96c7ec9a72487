// Reads the physical layer of many ports: all devices side by side, and each one request at a time.
#pragma once

#include "client/phy_device.hpp"
#include "client/routing.hpp"
#include "model/port.hpp"
#include "site/key_files.hpp"

namespace pmad {

struct PhyReader {
  Router& router;
  RouteChoices route;
  const VsKeys& keys;
  bool is_demanded = true;  // if false, a part that cannot be read is not a failure
  uint8_t plane = 0;        // of an adapter's port

  // Gives each of `wanted` its `phy`.
  void read(const std::vector<Port*>& wanted, PhyDepth depth) const;
};

}  // namespace pmad
