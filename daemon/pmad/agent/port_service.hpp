// A port's packet thread, as the main thread sees it. No call here waits for that thread.
#pragma once

#include "agent/umad_fd_store.hpp"
#include "config/settings.hpp"
#include "sampling/device_counters.hpp"

namespace pmad {

// All that a packet thread shares with others.
struct PortLink {
  PortId port;
  std::shared_ptr<DeviceCounters> counters;
  std::shared_ptr<Tallies> tallies;
  UmadFdStore& agents;
  const Wakeup& main_thread;

  Guarded<Settings> settings;
  std::atomic<uint64_t> settings_sent = 0;
  std::atomic<uint64_t> settings_applied = 0;
  std::atomic<bool> pinged = false;
  Guarded<AgentReport> report;
};

class PortService {
 public:
  PortService(const PortId& port, std::shared_ptr<DeviceCounters> counters, std::shared_ptr<Tallies> tallies,
              UmadFdStore& agents, const Wakeup& main_thread, const Settings& settings);

  void configure(const Settings& settings);
  // Registered on QP1, with the latest settings.
  bool is_settled() const { return link_.settings_applied == link_.settings_sent && report().serving; }
  // Whether the thread has come round its loop since the previous call.
  bool answered_last_ping();

  AgentReport report() const { return link_.report.load(); }
  Worker& worker() { return worker_; }
  // Why the thread ended by itself. Only once the worker has finished.
  const std::string& failure() const { return failure_; }

 private:
  PortLink link_;
  std::string failure_;
  Worker worker_;
};

}  // namespace pmad
