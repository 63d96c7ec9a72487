// A fabric's links at one time, for the rules that look at several links together.
#pragma once

#include <set>

#include "model/timeline.hpp"

namespace pmad {

struct Moment {
  const Timeline& timeline;
  WallTime time;
  const Expectations& plan;
  // The ports whose cable is not live, or not where it is expected. Only these need a look.
  const std::set<PortRef>& suspects;

  const SeenLink& operator[](const PortRef& port) const { return timeline.link_at(port, time); }
  // With the name that its node had then.
  PortRef named(const PortRef& port) const { return timeline.port_at(port, time); }
};

}  // namespace pmad
