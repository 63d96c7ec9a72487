// One round of a sweep: discover the subnet, read its counters, check whose they were, and ask for details.
#pragma once

#include "client/smp_client.hpp"
#include "subnet/port_counters.hpp"

namespace pmad {

struct SubnetReader {
  std::function<Router&()> router;  // not needed until discovery has ended
  std::function<SmpClient&()> smp;  // throws if QP0 is out of reach
  ReadingOptions options;
  std::function<ServiceLevels()> service_levels;  // without it, requests go on SL 0 or on that of the options

  // `known` is a cache or the round before. Without either, this throws if discovery cannot start.
  FabricSnapshot read(const Ports& known) const;
};

}  // namespace pmad
