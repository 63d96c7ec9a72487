// Decides when to warn of a configured port that cannot be served. The kernel adds a device's umad and verbs
// files last and removes them first, so a device that is coming or going looks like one without them.
#pragma once

#include <set>

#include "supervisor/device_plan.hpp"

namespace pmad {

class ShortfallWarnings {
 public:
  static constexpr Duration kTimeToRegister = 2s;

  // Returns the new warnings. One is not repeated while its cause lasts.
  std::vector<std::string> take_new(const HostPlan& plan, Time now);
  // When a new plan will show whether a warning that was held back is true.
  Time recheck_at() const { return recheck_at_; }

 private:
  // Missing files are not reported for this instance of a device before `until`, or if it once had them.
  struct Doubt {
    uint64_t instance = 0;
    Time until;
  };

  std::map<PortId, std::optional<Doubt>> doubts_;
  std::set<std::string> given_;
  bool is_first_plan_ = true;
  Time recheck_at_ = kNever;
};

}  // namespace pmad
