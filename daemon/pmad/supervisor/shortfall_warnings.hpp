// When a shortfall is worth a warning. The kernel gives a device its umad and verbs files last and takes
// them first, so one that comes or goes passes for a device that has none.
#pragma once

#include <set>

#include "supervisor/device_plan.hpp"

namespace pmad {

class ShortfallWarnings {
 public:
  static constexpr Duration kTimeToRegister = 2s;

  // Each is given once, for as long as it lasts.
  std::vector<std::string> take_new(const HostPlan& plan, Time now);
  // When a new plan will show whether a warning that was held back is true.
  Time recheck_at() const { return recheck_at_; }

 private:
  // Until then, a lack of files says nothing of this instance's kind. Once it has had them, it never does.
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
