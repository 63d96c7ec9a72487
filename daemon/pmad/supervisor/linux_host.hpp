// The real host behind the supervisor: sysfs, udev, threads and systemd's descriptor store.
#pragma once

#include "agent/umad_fd_store.hpp"
#include "os/wakeup.hpp"
#include "sampling/ledger_store.hpp"
#include "supervisor/host.hpp"
#include "supervisor/remote_inquiries.hpp"

namespace pmad {

class LinuxHost : public Host {
 public:
  // `main_thread` is signalled whenever a thread has ended, or has something new to report.
  LinuxHost(const fs::path& state_dir, UmadFdStore& registrations, Recorders& recorders,
            RemoteInquiries& inquiries, const Wakeup& main_thread)
      : ledgers_(state_dir),
        registrations_(registrations),
        recorders_(recorders),
        inquiries_(inquiries),
        main_thread_(main_thread) {}

  Time now() override { return Clock::now(); }
  std::vector<DeviceInfo> devices() override { return describe_devices(); }
  bool udev_has_finished(const PortInfo& port) override;
  size_t descriptor_limit() override;
  std::unique_ptr<CounterThreads> start_counters(const DevicePlan& plan,
                                                 const fs::path& counters_dir) override;
  void take_stock(const std::vector<PresentPort>& present) override { recorders_.take_stock(present); }
  void release(std::span<const PortInfo> left_out) override;

 private:
  LedgerStores ledgers_;
  UmadFdStore& registrations_;
  Recorders& recorders_;
  RemoteInquiries& inquiries_;
  const Wakeup& main_thread_;
};

}  // namespace pmad
