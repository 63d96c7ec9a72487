#include "cable/phy_rounds.hpp"

#include <set>

#include "port/site_files.hpp"

namespace pmad {

PhyRounds::PhyRounds(const Options& options) : options_(options) {
  if (!options.vs_key_file.empty()) load_vs_keys(options.vs_key_file);
}

void PhyRounds::read_ports(Router* router, Ports& ports, PhyDepth depth, const Ports& earlier,
                           const std::function<bool(const FabricPort&)>& is_wanted) const {
  std::vector<FabricPort*> wanted;
  for (FabricPort& port : ports) {
    if (has_cable(port) && is_wanted(port)) wanted.push_back(&port);
  }
  if (router == nullptr || options_.no_phy || wanted.empty()) return;
  // The subnet manager gives new devices their keys while a sweep repeats.
  const VsKeys keys = load_vs_keys(options_.vs_key_file);
  PhySweeper{*router, options_.route, keys}.read(wanted, depth, earlier);
}

void PhyRounds::read(Router* router, Round& round, const Ports& earlier) const {
  // A port that discovery did not reach is a copy from the round before.
  for (FabricPort& port : round.ports) port.phy.reset();
  round.has_phy = options_.phy;
  read_ports(router, round.ports, PhyDepth::all, earlier, [&](const FabricPort&) { return options_.phy; });
}

void PhyRounds::read_tickets(Router* router, Ports& ports, const std::vector<CableFinding>& findings) const {
  std::set<const FabricPort*> faulty;
  for (const CableFinding& cable : findings) {
    if (cable.is_fault()) faulty.insert({cable.port, cable.far});
  }
  read_ports(router, ports, PhyDepth::ticket, {},
             [&](const FabricPort& port) { return !port.phy && faulty.contains(&port); });
}

}  // namespace pmad
