#include "supervisor/shortfall_warnings.hpp"

namespace pmad {

std::vector<std::string> ShortfallWarnings::take_new(const HostPlan& plan, Time now) {
  for (const auto& [name, device] : plan.devices) {
    for (const PortInfo& port : device.counted) {
      if (!port.umad_file.empty()) doubts_[port.id] = {device.instance, kNever};
    }
  }
  const Time registered_by = std::exchange(is_first_plan_, false) ? now : now + kTimeToRegister;

  std::vector<std::string> warnings;
  const std::set<std::string> given_before = std::exchange(given_, {});
  recheck_at_ = kNever;
  for (const auto& [message, port_without_files, instance] : plan.shortfalls) {
    const bool is_new = !given_before.contains(message);
    if (is_new && port_without_files) {
      std::optional<Doubt>& doubt = doubts_[*port_without_files];
      if (!doubt || doubt->instance != instance) doubt = {instance, registered_by};
      if (now < doubt->until) {
        recheck_at_ = std::min(recheck_at_, doubt->until);
        continue;
      }
    }
    given_.insert(message);
    if (is_new) warnings.push_back(message);
  }
  return warnings;
}

}  // namespace pmad
