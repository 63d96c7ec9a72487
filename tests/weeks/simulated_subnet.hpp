// The devices as a sweep's source. Time passes while a round reads them, as on a real subnet.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "sweep/source.hpp"
#include "weeks/devices.hpp"

namespace weeks {

inline constexpr pmad::WallTime kWeekBegins{std::chrono::seconds(1'772'409'600)};  // Monday, 2026-03-02

pmad::WallTime wall_time(double time);
double week_time(pmad::WallTime time);
inline std::chrono::seconds utc(pmad::WallTime /*time*/) { return {}; }

class SimulatedSubnet : public pmad::Source {
 public:
  explicit SimulatedSubnet(Devices& devices) : devices_(devices), layout_(devices.layout) {}

  pmad::Instant now() override;
  pmad::FabricSnapshot read(const pmad::Ports& known) override;
  void read_routes(pmad::FabricSnapshot& snapshot, const pmad::PortList& targets) override;
  void read_phy(const std::vector<pmad::Port*>& ports, pmad::PhyDepth depth) override;

  static size_t machine_with(pmad::Guid node_guid);
  // The cable at a port of a node with that GUID.
  size_t cable_at(pmad::Guid node_guid, uint8_t port) const;

  // When a lost packet kept a port of each cable from being read.
  std::map<size_t, std::vector<double>> unread;

 private:
  class Discovery;

  bool is_lost();
  void pass_time() { devices_.advance_to(devices_.now() + 0.01); }
  size_t end_of(const pmad::PortRef& port) const;
  void read_counters(pmad::Port& port);
  uint8_t exit_towards(size_t machine, size_t target_cable) const;

  Devices& devices_;
  const Layout& layout_;
  pmad::Routes routes_;  // as last read
};

}  // namespace weeks
