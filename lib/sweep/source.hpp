// Where a sweep's snapshots come from: a subnet, a list of RoCE hosts, or a saved file.
#pragma once

#include <string>
#include <vector>

#include "client/phy_device.hpp"
#include "model/snapshot.hpp"

namespace pmad {

class Source {
 public:
  virtual ~Source() = default;

  virtual Instant now() = 0;
  // The ports with their links and counters. `known` is a cache or the round before.
  virtual FabricSnapshot read(const Ports& known) = 0;

  // A source that has neither of these leaves the snapshot as it is.
  // Adds the subnet manager and the forwarding tables: their entries for `targets`, or all if there is none.
  virtual void read_routes(FabricSnapshot& /*snapshot*/, const PortList& /*targets*/) {}
  virtual void read_phy(const std::vector<Port*>& /*ports*/, PhyDepth /*depth*/) {}

  // Stores the values after the clear, and returns what went wrong.
  virtual std::vector<std::string> clear_errors(Ports& /*ports*/) { return {}; }
};

}  // namespace pmad
