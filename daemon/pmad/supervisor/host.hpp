// All that the supervisor asks of the host. No call waits for a thread.
#pragma once

#include <memory>

#include "host/port_report.hpp"
#include "sampling/sampler_settings.hpp"
#include "supervisor/device_plan.hpp"

namespace pmad {

// Destroying threads waits for them, so their owner asks them to stop, and waits for has_ended() first.
class Threads {
 public:
  virtual ~Threads() = default;

  virtual void request_stop() = 0;
  virtual bool has_ended() = 0;
};

class PacketThread : public Threads {
 public:
  virtual void configure(const Settings& settings) = 0;
  // Serving, with the latest settings.
  virtual bool is_ready() = 0;
  // Whether it has come round its loop since the previous call.
  virtual bool answered_last_ping() = 0;
  virtual AgentReport report() = 0;
  // Why it ended by itself.
  virtual std::string failure() = 0;
};

// Those that keep one device's counters.
class CounterThreads : public Threads {
 public:
  // On a switch, more than the plan has.
  virtual std::vector<uint8_t> port_numbers() = 0;
  virtual void configure(uint8_t port, const SamplerSettings& settings) = 0;
  virtual CounterReport report(uint8_t port) = 0;
  virtual std::unique_ptr<PacketThread> start_packet_thread(const PortInfo& port, const Settings& settings,
                                                            std::shared_ptr<Tallies> tallies) = 0;
};

class Host {
 public:
  virtual ~Host() = default;

  virtual Time now() = 0;
  // Throws if they cannot all be read.
  virtual std::vector<DeviceInfo> devices() = 0;
  virtual bool udev_has_finished(const PortInfo& port) = 0;
  virtual size_t descriptor_limit() = 0;
  virtual std::unique_ptr<CounterThreads> start_counters(const DevicePlan& plan,
                                                         const fs::path& counters_dir) = 0;
  // Tells the histories which ports there are. It comes before start_counters() for any of them.
  virtual void take_stock(const std::vector<PresentPort>& present) = 0;
  // Gives up the QP1 registrations of these ports, and whatever was kept for devices that are gone.
  virtual void release(std::span<const PortInfo> left_out) = 0;
};

}  // namespace pmad
