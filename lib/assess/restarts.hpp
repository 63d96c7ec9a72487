// Finds the switches, hosts and adapters that took their own links down.
#pragma once

#include <vector>

#include "assess/link_losses.hpp"

namespace pmad {

// A machine that restarted, or that lost all of its links at once and may be restarting.
struct Restart {
  enum class Of : uint8_t { switch_, host, adapter };

  // One lost link, and the period in which the restart explains its loss.
  struct Part {
    LinkLoss loss;
    Period when;
    bool lasts = false;
    bool is_of_the_boot = false;  // the link had come back, and a driver took it down once more
    bool is_of_a_switch = false;  // a host's link that its switch had taken down
  };

  Of of{};
  bool has_restarted = false;  // otherwise its links were only seen to go together
  std::vector<Part> parts;     // the near end of each is the machine's

  Period period() const;
  bool lasts() const;
  // Whether a job in that time lost one of the links. A job does not start on a host that is down.
  bool interrupts(Period job) const;
};

// Finds the restarts around the period on the nodes and hosts of `only`, or on all if that is empty. It
// records in `counts` the cause of each link-down that they explain.
std::vector<Restart> find_restarts(const Timeline& timeline, PortCounts& counts, Period period,
                                   const std::vector<PortRef>& only);

// The ports whose counts tell whether a loss at one of these ends was a restart. `counts` has the ends' own.
std::vector<PortRef> witnesses_for(const Timeline& timeline, const PortCounts& counts,
                                   const std::vector<PortRef>& ends, Period period);

}  // namespace pmad
