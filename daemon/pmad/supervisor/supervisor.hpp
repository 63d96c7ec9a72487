// All the daemon's devices and ports, kept in step with the host and the configuration. No call waits for
// a thread, except the destructor.
#pragma once

#include <set>

#include "supervisor/device_plan.hpp"
#include "supervisor/served_port.hpp"

namespace pmad {

class Supervisor {
 public:
  // `main_thread` is signalled whenever step() may have something to do.
  Supervisor(Config config, const fs::path& state_dir, const Wakeup& main_thread);
  ~Supervisor();
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;

  // All of it or, if it throws because a key needs a restart, none.
  void reconfigure(Config config);
  void rescan();
  // Clears away threads that have ended, and starts those that are due. Returns when to call again.
  Time step();

  const Config& config() const { return config_; }
  bool is_settled() const;
  // Pings every packet thread. Returns those that did not answer the previous ping.
  std::vector<PortId> stuck_ports();
  std::vector<PortReport> reports() const;

 private:
  struct Device {
    DevicePlan plan;
    std::shared_ptr<DeviceCounters> counters;  // null while the device is on its way out
  };

  void update_devices();
  void retire(Device& device);
  void configure_samplers(const Device& device) const;
  void update_ports();

  Config config_;
  const Wakeup& main_thread_;
  const Log log_ = daemon_log();
  UmadFdStore agents_;
  LedgerStores stores_;
  std::set<std::string> logged_shortfalls_;
  bool just_appeared_ = false;
  std::vector<std::shared_ptr<DeviceCounters>> retiring_;
  std::map<std::string, Device> devices_;
  std::map<PortId, ServedPort> ports_;
};

}  // namespace pmad
