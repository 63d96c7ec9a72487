#include <algorithm>

#include "config/config_file.hpp"
#include "health/health_commands.hpp"
#include "sysfs/adapter.hpp"
#include "sysfs/counter_source.hpp"
#include "sysfs/host_links.hpp"
#include "sysfs/pci_functions.hpp"
#include "sysfs/roce_interface.hpp"

namespace pmad {
namespace {

// The settings that the daemon last ran with have its flags too. The file wins if it was edited since.
Config daemon_config(const fs::path& socket) {
  const fs::path last_good = socket.parent_path() / kLastGoodFile;
  std::error_code absent;  // the time is then the earliest there is
  if (fs::last_write_time(kDefaultConfigFile, absent) >= fs::last_write_time(last_good, absent)) {
    try {
      return ConfigSource{}.load();
    } catch (const std::runtime_error&) {
      if (!is_there(last_good)) throw;
    }
  }
  return ConfigSource{.file = last_good}.load();
}

HostPort port_from_sysfs(const DeviceInfo& device, const PortInfo& info, const Config& config, Instant now) {
  const Settings settings = config.for_port(info);
  HostPort port{.label = label_of(device, info),
                .limits = {static_cast<double>(settings.expect_rate)},
                .is_fresh = true,
                .is_named = config.names(info)};
  const bool lacks_verbs = device.uverbs_file.empty() && time_without({}) >= kPatienceForVerbs;
  port.history.observe_adapter({.pcie = read_pcie(device.location),
                                .lacks_verbs = lacks_verbs,
                                .firmware = read_firmware_version(device.name)},
                               now.time);
  Observation seen{.now = now, .link = link_of(read_link(info.id))};
  if (info.is_roce && !port.is_named) {
    const Readings readings = CounterSource(info.id.folder()).read(now.time, false).readings;
    for (const Counter packets : {kXmitPackets, kRcvPackets})
      seen.totals.emplace(kCounters[packets].name, readings[packets].value_or(0));
  }
  if (info.is_roce) RoceInterface(info.id).add_to(seen, now.time, true);
  port.history.observe(seen);
  return port;
}

}  // namespace

Verdict verdict_without_daemon(const std::string& socket, Inquiry inquiry) {
  const Config config = daemon_config(socket);
  Evidence evidence{.now = read_clocks(), .expect_rails = config.top.expect_rails};
  const std::vector<DeviceInfo> devices = describe_devices();
  std::vector<PortLabel> present;
  for (const DeviceInfo& device : devices) {
    for (const PortInfo& info : device.ports) {
      const PortLabel label = present.emplace_back(label_of(device, info));
      if (!inquiry.names(label)) continue;
      const bool is_excluded = std::ranges::any_of(
          config.top.exclude, [&](const PortPattern& pattern) { return label.matches(pattern); });
      const bool is_wanted = config.watches(device, info) || (!inquiry.ports.empty() && !is_excluded);
      const bool can_be_judged =
          !info.unservable || (info.unservable == Unservable::smi_only && needs_verbs_file(device, devices));
      if (is_wanted && can_be_judged) {
        evidence.watched.push_back(port_from_sysfs(device, info, config, evidence.now));
      } else {
        evidence.passed_over.push_back(label);
      }
    }
  }
  evidence.failed_adapters = PciFunctions().failed_adapters(present, evidence.now.time);
  inquiry.since = 0ms;
  Verdict verdict = give_verdict(inquiry, evidence);
  verdict.has_history = false;
  return verdict;
}

}  // namespace pmad
