// What a fabric's ports have counted and when, from a baseline and from one round of a sweep after another.
#pragma once

#include <map>

#include "history/counts.hpp"
#include "topology/topology.hpp"

namespace pmad {

struct PortHistory {
  EndFacts counts;
  // Counts are dated from here on. It moves when the port's readings do not continue the earlier ones.
  WallTime followed_since;

  // The last good reading.
  std::optional<PortReading> reading;
  WallTime read_at;
  std::optional<uint64_t> uncorrectable_blocks;
  std::optional<uint64_t> totals_id;  // if pmad was read

  // The best rate of the link to this peer.
  std::optional<PortKey> peer;
  std::optional<LinkRate> best_rate;
};

// What a round added, for a caller that stores it.
struct FabricNews {
  struct Count {
    PortKey port;
    std::string_view counter;
    Rise rise;
  };

  std::vector<Count> counts;
  std::vector<std::pair<PortKey, Period>> restarts;
};

struct FabricHistory {
  // A port's first reading gives undated counts, and each later one gives rises.
  FabricNews add_round(const Ports& round, Instant now);
  // Only what is new since these readings counts. They are the first to be added.
  void add_baseline(const Ports& baseline, Instant now);
  // Drops older rises, and the undated counts of ports that have been followed since then.
  void forget_before(WallTime time);

  // Null for a port that has never been seen.
  const PortHistory* find(PortKey key) const;

  std::map<PortKey, PortHistory> ports;
  std::optional<WallTime> began;  // the time of the baseline, or else of the first round
};

}  // namespace pmad
