// The links that a question is about, with the fabric as it was at each moment.
#pragma once

#include <set>

#include "health/explanation.hpp"

namespace pmad {

class ExplainedLinks {
 public:
  ExplainedLinks(RecordedFabric& fabric, const ExplainQuestion& question);

  // Works out the hosts' routes for these moments, and for the ends of the window.
  void follow_routes(std::vector<WallTime> moments);
  // Whether routes decide if the cable belongs to the question.
  bool depends_on_routes(const RecordedCable& cable) const;
  // Over the ends of `when`, which must have been given to follow_routes(), or else over all moments.
  std::optional<LinkUse> use_of(PortKey end, std::optional<Period> when = {}) const;
  bool includes(PortKey end) const;
  NamedPort named(PortKey port, WallTime time) const;

  std::vector<std::vector<PortKey>> hosts;  // the ports of each known host
  std::vector<std::string> unknown_hosts;

 private:
  void find_hosts();
  WallTime epoch_of(WallTime time) const;

  RecordedFabric& fabric_;
  const ExplainQuestion& question_;
  std::set<PortKey> own_;  // both ends of the hosts' cables, or of the one cable
  std::map<WallTime, std::vector<std::pair<PortKey, LinkUse>>> by_epoch_;
  std::map<PortKey, LinkUse> ever_;
};

// Restarts, reroutes, congestion and the like, as far as they concern those links.
std::vector<FabricEvent> events_in(RecordedFabric& fabric, const ExplainQuestion& question,
                                   const ExplainedLinks& links, const RecordedCounts& counts);

}  // namespace pmad
