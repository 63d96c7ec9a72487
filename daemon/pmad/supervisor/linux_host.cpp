#include "supervisor/linux_host.hpp"

#include <sys/resource.h>
#include <systemd/sd-device.h>

#include "agent/packet_loop.hpp"

namespace pmad {
namespace {

class LinuxPacketThread : public PacketThread {
 public:
  LinuxPacketThread(const PortInfo& port, const Settings& settings, std::shared_ptr<DeviceCounters> counters,
                    std::shared_ptr<Tallies> tallies, UmadFdStore& registrations, const Wakeup& main_thread)
      : shared_{port, std::move(counters), std::move(tallies), main_thread} {
    LinuxPacketThread::configure(settings);
    const auto serve = [this, &registrations] {
      try {
        // The registration comes first: until then the kernel answers with zeros.
        PacketLoop(
            shared_,
            registrations.open_registered(shared_.port, [&](bool is_new) { shared_.begin_serving(is_new); }),
            registrations.claims(), worker_)
            .run();
      } catch (const std::exception& error) {
        failure_ = error.what();
        registrations.claims().release({&shared_.port, 1});  // the driver is better than silence
      }
      shared_.report.store({});
    };
    worker_.start("serve " + port.id.name(), serve, main_thread);
  }

  const PortShared& shared() const { return shared_; }

  void request_stop() override { worker_.request_stop(); }
  bool has_ended() override { return worker_.finished(); }
  AgentReport report() override { return shared_.report.load(); }
  std::string failure() override { return failure_; }

  bool is_ready() override {
    if (shared_.settings_applied != shared_.settings_sent) return false;
    const AgentReport agent = report();
    return agent.serving && agent.take_over.state != TakeOverReport::State::changing;
  }

  void configure(const Settings& settings) override {
    shared_.settings.store(settings);
    ++shared_.settings_sent;
    worker_.wakeup().signal();
  }

  bool answered_last_ping() override {
    const bool answered = !shared_.pinged.exchange(true);
    worker_.wakeup().signal();
    return answered || worker_.finished();
  }

 private:
  PortShared shared_;
  std::string failure_;
  Worker worker_;
};

class LinuxCounterThreads : public CounterThreads {
 public:
  LinuxCounterThreads(std::shared_ptr<DeviceCounters> counters, UmadFdStore& registrations,
                      RemoteInquiries& inquiries, const Wakeup& main_thread)
      : counters_(std::move(counters)),
        registrations_(registrations),
        inquiries_(inquiries),
        main_thread_(main_thread) {}

  void request_stop() override { counters_->request_stop(); }
  bool has_ended() override { return counters_->finished(); }
  std::vector<uint8_t> port_numbers() override { return counters_->port_numbers(); }
  void configure(uint8_t port, const SamplerSettings& settings) override {
    counters_->sampler(port).configure(settings);
  }
  CounterReport report(uint8_t port) override { return counters_->sampler(port).report(); }

  std::unique_ptr<PacketThread> start_packet_thread(const PortInfo& port, const Settings& settings,
                                                    std::shared_ptr<Tallies> tallies) override {
    auto thread = std::make_unique<LinuxPacketThread>(port, settings, counters_, std::move(tallies),
                                                      registrations_, main_thread_);
    inquiries_.attach(port, thread->shared().inquiries, counters_);
    return thread;
  }

 private:
  const std::shared_ptr<DeviceCounters> counters_;
  UmadFdStore& registrations_;
  RemoteInquiries& inquiries_;
  const Wakeup& main_thread_;
};

// Sysfs shows a switch's port 0 alone.
std::vector<PortInfo> with_external_ports(PortInfo port) {
  std::vector<PortInfo> ports{port};
  for (const uint8_t count = VerbsPort(port.id).device_port_count(); port.id.number < count;) {
    ++port.id.number;
    ports.push_back(port);
  }
  return ports;
}

}  // namespace

bool LinuxHost::udev_has_finished(const PortInfo& port) {
  if (port.umad_file.empty()) return true;  // there is nothing to wait for, and the start will say so
  if (!is_there("/run/udev/control")) return is_there(port.umad_file);
  sd_device* found = nullptr;
  sd_device_new_from_subsystem_sysname(&found, "infiniband_mad", port.umad_file.filename().c_str());
  const Owned<sd_device, sd_device_unref> device(found);
  return device && sd_device_get_is_initialized(device.get()) > 0;
}

size_t LinuxHost::descriptor_limit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  return limit.rlim_cur;
}

std::unique_ptr<CounterThreads> LinuxHost::start_counters(const DevicePlan& plan,
                                                          const fs::path& counters_dir) {
  const bool has_external_ports = plan.counted.front().id.number == 0 && !counters_dir.empty();
  std::map<PortId, std::shared_ptr<LedgerStore>> stores;
  for (const PortInfo& port : has_external_ports ? with_external_ports(plan.counted.front()) : plan.counted)
    stores[port.id] = ledgers_.open(port, plan.location, plan.guid_is_shared);
  std::map<PortId, std::shared_ptr<Recorder>> recorders;
  for (const PortInfo& port : plan.counted) recorders[port.id] = recorders_.open(port.id);
  return std::make_unique<LinuxCounterThreads>(
      std::make_shared<DeviceCounters>(stores, counters_dir, main_thread_, recorders), registrations_,
      inquiries_, main_thread_);
}

void LinuxHost::release(std::span<const PortInfo> left_out) {
  registrations_.release(left_out);
  ledgers_.prune();
}

}  // namespace pmad
