#include "supervisor/device_plan.hpp"

#include <algorithm>

#include "rdma/obstacles.hpp"
#include "rdma/verbs_port.hpp"

namespace pmad {
namespace {

// Sysfs shows a switch's port 0 alone.
void add_external_ports(std::vector<PortInfo>& ports) {
  PortInfo port = ports.front();
  try {
    const uint8_t count = VerbsPort(port.id).device_port_count();
    while (port.id.number < count) {
      ++port.id.number;
      ports.push_back(port);
    }
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): the port's own thread reports it
  }
}

}  // namespace

std::map<std::string, DevicePlan> plan_devices(const Config& config) {
  std::map<std::string, DevicePlan> plans;
  for (const std::string& name : list_devices()) {
    if (!config.may_serve(name)) continue;
    const DeviceInfo device = describe_device(name);
    DevicePlan plan{
        .instance = device.instance, .has_verbs = !uverbs_node(name).empty(), .counted = device.ports};
    std::ranges::copy_if(device.ports, std::back_inserter(plan.served),
                         [&](const PortInfo& port) { return config.serves(device, port); });
    if (plan.served.empty()) continue;
    if (device.is_switch && !config.top.counters_dir.empty()) add_external_ports(plan.counted);
    plans[name] = plan;
  }
  return plans;
}

std::vector<std::string> shortfalls(const Config& config, const std::map<std::string, DevicePlan>& plans) {
  const bool no_devices = list_devices().empty();
  if (config.top.ports.empty() && plans.empty()) {
    return {no_devices
                ? fmt::format("{}; waiting for one", kNoDevice)
                : "no port to serve: RoCE ports and virtual functions must be named, with --port or `ports`; "
                  "waiting for one"};
  }
  std::vector<std::string> messages;
  for (const PortPattern& pattern : config.top.ports) {
    const bool found = std::ranges::any_of(plans, [&](const auto& entry) {
      return std::ranges::any_of(entry.second.served,
                                 [&](const PortInfo& port) { return pattern.matches(port); });
    });
    if (found) continue;
    messages.push_back(fmt::format(
        "{}: {}; waiting for it", pattern.text(),
        no_devices ? kNoDevice
                   : "no such RDMA device or port, or it is excluded: check the name with `ibstat`"));
  }
  return messages;
}

}  // namespace pmad
