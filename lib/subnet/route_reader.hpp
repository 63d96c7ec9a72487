// Reads the switches' forwarding tables by directed route, within the SMP client's window.
#pragma once

#include "client/smp_client.hpp"
#include "model/routes.hpp"

namespace pmad {

// What the local port knows of the subnet.
struct SubnetSettings {
  Lid manager{};
  uint8_t lmc = 0;
};
std::optional<SubnetSettings> read_subnet_settings(SmpClient& smp);

// Reads these blocks from each switch that discovery reached. A switch that falls silent keeps the blocks
// that it has in `routes`. Returns whether an entry differs from the one that was known.
bool read_route_blocks(SmpClient& smp, const Ports& ports, const std::vector<uint16_t>& blocks,
                       Routes& routes);

// Keeps a copy of the tables from round to round.
class RouteWatch {
 public:
  // A quiet round reads this share of each table, so all of it is read once in as many rounds.
  static constexpr size_t kRoundsForAll = 32;

  // Reads everything at first, when a link or a LID has changed, and when the share that it read has changed.
  void update(SmpClient& smp, const Ports& ports, uint8_t lmc);
  const Routes& routes() const { return routes_; }

 private:
  Routes routes_;
  std::vector<std::tuple<PortRef, PortRef, Lid, PortState>> links_;
  size_t round_ = 0;
};

}  // namespace pmad
