// What the other links of a fabric say of the rate that one link should have.
#pragma once

#include <functional>
#include <map>

#include "judge/finding.hpp"
#include "model/port.hpp"

namespace pmad {

class LikeLinks {
 public:
  using RateOf = std::function<std::optional<LinkRate>(const PortRef&)>;

  // `far_ends` has far_end_of() for each of the ports. A link that is down counts at its earlier rate, so
  // that a reboot does not make the remaining links of that rate look like a minority.
  LikeLinks(const Ports& ports, const PortList& far_ends, const RateOf& earlier_rate);

  // Empty if nothing suggests that the link should be faster. Where many links run alike, only the first of
  // them is given an expectation, so that they make one note.
  std::optional<ExpectedRate> expected_of(const Port& port, const Port* far) const;

 private:
  // The vendor and model of one end, and whether it is a switch.
  using Device = std::tuple<uint32_t, uint16_t, bool>;
  // Both ends, and whether a port is split in two.
  using LinkClass = std::tuple<Device, Device, bool>;
  struct Population {
    LinkRate rate;
    size_t links = 0;
    PortRef first;
  };
  using Populations = std::map<double, Population>;  // by Gb/s

  static LinkClass class_of(const Port& port, const PortRef& peer, const Port* far);
  static void count(Populations& populations, LinkRate rate, const PortRef& cable);
  static size_t count_faster(const Populations& populations, double gbps);
  static LinkRate median_of(const Populations& populations);
  void find_slow_rails(const std::vector<std::pair<const PortRef*, LinkRate>>& adapters);

  std::map<PortRef, LinkRate> slow_rails_;  // the adapter's port, and the rate of its host's other rails
  std::map<LinkClass, Populations> by_class_;
  std::map<bool, Populations> by_tier_;  // by whether both ends are switches
};

// The widest and fastest that both ends have enabled. Empty unless both are up.
std::optional<LinkRate> enabled_rate(const Port& port, const Port* far);

}  // namespace pmad
