// All that a port's packet thread shares with other threads.
#pragma once

#include "config/settings.hpp"
#include "sampling/device_counters.hpp"

namespace pmad {

struct PortShared {
  PortInfo port;
  std::shared_ptr<DeviceCounters> counters;
  std::shared_ptr<Tallies> tallies;
  const Wakeup& main_thread;

  std::shared_ptr<InquirySlots> inquiries =
      std::make_shared<InquirySlots>([&wakeup = main_thread] { wakeup.signal(); });
  bool is_registered_anew = false;  // until now, the kernel or the driver has answered
  Guarded<Settings> settings;
  std::atomic<uint64_t> settings_sent = 0;
  std::atomic<uint64_t> settings_applied = 0;
  std::atomic<bool> pinged = false;
  Guarded<AgentReport> report;

  void begin_serving(bool is_new_registration) {
    is_registered_anew = is_new_registration;
    counters->begin_serving(port.id.number, is_new_registration);
  }
};

}  // namespace pmad
