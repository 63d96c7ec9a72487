// One cause for many lost links: a switch that has died, or a host that is switched off.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "assess/found.hpp"
#include "assess/moment.hpp"

namespace pmad {

class OutageRule {
 public:
  explicit OutageRule(const Timeline& timeline) : timeline_(timeline) {}

  // The far end of a cable that was up in the baseline. Null if there was none.
  const PortRef* peer_in_baseline(const PortRef& port) const;
  // The cables that should be there are those of the plan and the baseline, and those that ports remember.
  std::vector<Found> find(const Moment& at);

 private:
  class Search;
  const std::vector<PortRef>& adapters_of(const std::string& host);

  const Timeline& timeline_;
  std::unordered_map<std::string, std::vector<PortRef>> adapters_;  // by host; filled at the first outage
};

}  // namespace pmad
