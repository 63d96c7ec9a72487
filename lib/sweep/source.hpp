// Where a sweep's snapshots come from: a subnet, a list of RoCE hosts, or a saved file.
#pragma once

#include <string>
#include <vector>

#include "client/phy_device.hpp"
#include "model/listed_hosts.hpp"

namespace pmad {

class Source {
 public:
  virtual ~Source() = default;

  virtual Instant now() = 0;
  // The ports with their links and counters. `known` is a cache or the round before.
  virtual FabricSnapshot read(const Ports& known) = 0;

  // A source that has none of these leaves the snapshot as it is.
  // Adds what listed hosts say of themselves. A recorder gives `followed`, and is told what is new since
  // then.
  virtual void ask_hosts(FabricSnapshot& /*snapshot*/, const ListedHosts* /*followed*/) {}
  // Adds the subnet manager and the forwarding tables: their entries for `targets`, or all if there is none.
  virtual void read_routes(FabricSnapshot& /*snapshot*/, const PortList& /*targets*/) {}
  // Adds what else the checks need, after the tables.
  virtual void read_setup(FabricSnapshot& /*snapshot*/, SubnetChecks /*checks*/) {}
  virtual void read_phy(const std::vector<Port*>& /*ports*/, PhyDepth /*depth*/) {}

  // Waits, and drops the cached tables and P_Keys. Returns false if another reading cannot differ.
  virtual bool wait_to_read_again(Millis /*time*/) { return false; }

  // Stores the values after the clear, and returns what went wrong.
  virtual std::vector<std::string> clear_errors(Ports& /*ports*/) { return {}; }
};

}  // namespace pmad
