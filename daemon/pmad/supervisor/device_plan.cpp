#include "supervisor/device_plan.hpp"

#include <algorithm>

#include "rdma/obstacles.hpp"
#include "sysfs/adapter.hpp"
#include "sysfs/host_links.hpp"

namespace pmad {
namespace {

void tell_twins_apart(std::map<std::string, DevicePlan>& plans) {
  for (auto& [name, plan] : plans) {
    for (const auto& [other_name, other] : plans) {
      if (other_name == name || other.counted.front().guid != plan.counted.front().guid) continue;
      plan.guid_is_shared = true;
      if (other_name < name && other.location == plan.location) plan.location += name;
    }
  }
}

std::vector<PresentPort> present_ports(const Config& config, const std::map<std::string, DevicePlan>& plans,
                                       std::span<const DeviceInfo> devices) {
  std::vector<PresentPort> present;
  for (const DeviceInfo& device : devices) {
    const auto plan = plans.find(device.name);
    for (const PortInfo& port : device.ports) {
      PresentPort& listed = present.emplace_back(PresentPort{label_of(device, port), device.instance});
      listed.function = device.location;
      listed.uverbs_file = device.uverbs_file;
      listed.awaits_verbs = port.unservable == Unservable::smi_only && config.watches(device, port) &&
                            needs_verbs_file(device, devices);
      if (plan == plans.end()) continue;
      listed.label.location = plan->second.location;
      listed.is_watched = std::ranges::count(plan->second.watched, port) != 0;
    }
  }
  return present;
}

// Empty if the pattern names a port that is served.
std::optional<Shortfall> shortfall_of(const PortPattern& pattern, const Config& config,
                                      std::span<const DeviceInfo> devices) {
  Shortfall shortfall{fmt::format(
      "{}: {}; waiting for it", pattern.text(),
      devices.empty() ? kNoDevice
                      : "no such RDMA device or port, or it is excluded: check the name with `ibstat`")};
  for (const DeviceInfo& device : devices) {
    for (const PortInfo& port : device.ports) {
      if (!pattern.matches(port)) continue;
      if (!port.unservable && config.serves(device, port)) return std::nullopt;
      if (!port.unservable) continue;
      const bool lacks_files =
          port.unservable == Unservable::no_qp1 || port.unservable == Unservable::smi_only;
      shortfall = {fmt::format("{}: passed over: {}", pattern.text(), describe(*port.unservable)),
                   lacks_files ? std::optional(port.id) : std::nullopt, device.instance};
    }
  }
  return shortfall;
}

}  // namespace

HostPlan plan_devices(const Config& config, std::span<const DeviceInfo> devices) {
  HostPlan host;
  for (const DeviceInfo& device : devices) {
    DevicePlan plan{.instance = device.instance, .location = device.location};
    for (const PortInfo& port : device.ports) {
      const bool is_wanted = config.serves(device, port);
      if (!is_wanted) host.left_out.push_back(port);
      if (port.unservable) continue;
      plan.counted.push_back(port);
      if (config.watches(device, port)) plan.watched.push_back(port);
      if (is_wanted) plan.served.push_back(port);
    }
    if (!plan.watched.empty()) host.devices[device.name] = plan;
  }
  tell_twins_apart(host.devices);
  host.present = present_ports(config, host.devices, devices);

  const bool serves_none =
      std::ranges::all_of(host.devices, [](auto& entry) { return entry.second.served.empty(); });
  if (config.top.ports.empty() && serves_none) {
    host.shortfalls.push_back({fmt::format(
        "{}; waiting for one",
        devices.empty()
            ? kNoDevice
            : "no port to serve: RoCE ports and virtual functions must be named, with --port or `ports`")});
  }
  for (const PortPattern& pattern : config.top.ports) {
    if (const auto shortfall = shortfall_of(pattern, config, devices)) host.shortfalls.push_back(*shortfall);
  }
  return host;
}

}  // namespace pmad
