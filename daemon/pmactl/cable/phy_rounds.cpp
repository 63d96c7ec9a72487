#include "cable/phy_rounds.hpp"

#include <set>

#include "port/connection.hpp"
#include "port/site_files.hpp"

namespace pmad {

PhyRounds::PhyRounds(const Options& options) : options_(options) {
  if (!options.vs_key_file.empty()) load_vs_keys(options.vs_key_file);
  if (!options.record.empty() && options.repeats() && options.since.empty() && !options.phy)
    slow_.emplace(static_cast<size_t>(1h / interval_of(options)));
}

void PhyRounds::read_ports(Router* router, const std::vector<FabricPort*>& wanted, PhyDepth depth,
                           const Ports& earlier) const {
  if (router == nullptr || options_.no_phy || wanted.empty()) return;
  // The subnet manager gives new devices their keys while a sweep repeats.
  const VsKeys keys = load_vs_keys(options_.vs_key_file);
  PhySweeper{*router, options_.route, keys}.read(wanted, depth, earlier);
}

void PhyRounds::read(Router* router, Round& round, const Ports& earlier) {
  // A port that discovery did not reach is a copy from the round before.
  for (FabricPort& port : round.ports) port.phy.reset();
  if (options_.phy) read_ports(router, cabled_ports(round.ports, earlier), PhyDepth::all, earlier);
  if (slow_) read_ports(router, slow_->next_round(round.ports, earlier), PhyDepth::all, earlier);
  round.has_phy = options_.phy || (slow_ && std::ranges::any_of(round.ports, [](const FabricPort& port) {
                                     return port.phy && port.phy->operation;
                                   }));
}

void PhyRounds::read_tickets(Router* router, Ports& ports, const std::vector<CableFinding>& findings) const {
  std::set<const FabricPort*> faulty;
  for (const CableFinding& cable : findings) {
    if (cable.is_fault()) faulty.insert({cable.port, cable.far});
  }
  std::vector<FabricPort*> wanted;
  for (FabricPort& port : ports) {
    if (!port.phy && faulty.contains(&port) && has_cable(port)) wanted.push_back(&port);
  }
  read_ports(router, wanted, PhyDepth::ticket, {});
}

}  // namespace pmad
