// Reads what the checks of a subnet need beyond discovery and the forwarding tables.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "client/routing.hpp"
#include "client/smp_client.hpp"
#include "model/snapshot.hpp"

namespace pmad {

// Asks each port that says it runs a subnet manager, and asks again unless exactly one is the master.
void read_managers(SmpClient& smp, Ports& ports);

// Keeps a copy of the P_Keys of hosts, and of the switch ports that enforce them, from round to round.
class PKeyWatch {
 public:
  // A quiet round reads the new ports and one in so many of the others.
  static constexpr size_t kRoundsForAll = 32;

  // Reads all ports at first, and when the share that it read has changed.
  void update(SmpClient& smp, Ports& ports);

 private:
  std::map<PortRef, std::vector<uint16_t>> pkeys_;
  size_t round_ = 0;
};

// The MTU and the VLs of both ends of each active link, and for one input port what their SLs map to.
void read_link_settings(SmpClient& smp, Ports& ports);
bool drops_an_sl(const Ports& ports);

// The SLs and VLs of the paths that could close a credit loop.
void read_suspect_paths(SmpClient& smp, Router& router, FabricSnapshot& snapshot);

// Of NVIDIA's devices. `vs_key_of` takes a port's GUID.
void read_firmware(Router& router, RouteChoices route, const std::function<uint64_t(Guid)>& vs_key_of,
                   Ports& ports);

}  // namespace pmad
