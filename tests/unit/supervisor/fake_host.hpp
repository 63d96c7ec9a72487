// A host whose devices, threads and clock a test moves by hand.
#pragma once

#include <algorithm>
#include <set>

#include "base/fail.hpp"
#include "supervisor/host.hpp"

namespace pmad {

// What a test knows and decides about a thread.
struct ThreadState {
  std::string name;  // of its port, or of its device
  uint64_t instance = 0;
  Time started_at;
  Settings settings;
  std::map<uint8_t, SamplerSettings> samplers;
  bool is_serving = false;
  bool asked_to_stop = false;
  bool has_ended = false;
  bool is_destroyed = false;
  std::string failure;
};

class FakeHost : public Host {
 public:
  using Thread = std::shared_ptr<ThreadState>;

  void plug(const std::string& name, uint8_t ports = 1) {
    DeviceInfo& device = present[name] = {.name = name, .instance = ++last_instance_, .location = name};
    for (uint8_t number = 1; number <= ports; ++number)
      device.ports.push_back({{name, number}, Guid{last_instance_}});
  }

  // Null if the port has none that runs.
  Thread thread_of(const std::string& port) const {
    const auto found = std::ranges::find_if(
        packet_threads, [&](const Thread& thread) { return thread->name == port && !thread->has_ended; });
    return found == packet_threads.end() ? nullptr : *found;
  }

  void let_threads_run() {
    for (const auto* threads : {&packet_threads, &counter_threads}) {
      for (const Thread& thread : *threads) {
        thread->has_ended |= thread->asked_to_stop;
        thread->is_serving = !thread->has_ended;
      }
    }
  }

  Time now() override { return clock; }
  bool udev_has_finished(const PortInfo& port) override { return !in_udev.contains(port.id.device); }
  size_t descriptor_limit() override { return descriptors; }

  std::vector<DeviceInfo> devices() override {
    if (scans_fail) fail("cannot list: Too many open files");
    std::vector<DeviceInfo> all;
    all.reserve(present.size());
    for (const auto& [name, device] : present) all.push_back(device);
    return all;
  }

  std::unique_ptr<CounterThreads> start_counters(const DevicePlan& plan,
                                                 const fs::path& /*counters_dir*/) override {
    return std::make_unique<Counters>(*this, plan);
  }

  void take_stock(const std::vector<PresentPort>& ports) override { stock = ports; }

  void release(std::span<const PortInfo> left_out) override {
    for (const PortInfo& port : left_out) registered.erase(port.id.name());
  }

  Time clock{1h};
  std::map<std::string, DeviceInfo> present;
  std::set<std::string> in_udev;
  size_t descriptors = 32768;
  bool scans_fail = false;
  bool starts_fail = false;
  std::vector<Thread> packet_threads;
  std::vector<Thread> counter_threads;
  std::set<std::string> registered;
  std::vector<PresentPort> stock;

 private:
  template <typename Interface>
  class Fake : public Interface {
   public:
    explicit Fake(Thread thread) : state(std::move(thread)) {}
    ~Fake() override { state->is_destroyed = true; }
    void request_stop() override { state->asked_to_stop = true; }
    bool has_ended() override { return state->has_ended; }

    const Thread state;
  };

  class Packets : public Fake<PacketThread> {
   public:
    using Fake::Fake;
    void configure(const Settings& settings) override { state->settings = settings; }
    bool is_ready() override { return report().serving; }
    bool answered_last_ping() override { return true; }
    AgentReport report() override { return {.serving = state->is_serving && !state->has_ended}; }
    std::string failure() override { return state->failure; }
  };

  class Counters : public Fake<CounterThreads> {
   public:
    Counters(FakeHost& host, const DevicePlan& plan)
        : Fake(host.start(host.counter_threads, plan.counted.front().id.device, plan.instance)),
          host_(host),
          ports_(plan.counted.size()) {
      std::ranges::transform(plan.counted, ports_.begin(),
                             [](const PortInfo& port) { return port.id.number; });
    }
    std::vector<uint8_t> port_numbers() override { return ports_; }
    void configure(uint8_t port, const SamplerSettings& settings) override {
      state->samplers[port] = settings;
    }
    CounterReport report(uint8_t /*port*/) override { return {.no_counters = NoCounters::has_some}; }

    std::unique_ptr<PacketThread> start_packet_thread(const PortInfo& port, const Settings& settings,
                                                      std::shared_ptr<Tallies> /*tallies*/) override {
      const Thread thread = host_.start(host_.packet_threads, port.id.name(), state->instance);
      thread->settings = settings;
      host_.registered.insert(thread->name);
      return std::make_unique<Packets>(thread);
    }

   private:
    FakeHost& host_;
    std::vector<uint8_t> ports_;
  };

  Thread start(std::vector<Thread>& threads, const std::string& name, uint64_t instance) const {
    if (starts_fail) fail("cannot create a thread");
    return threads.emplace_back(std::make_shared<ThreadState>(ThreadState{name, instance, clock}));
  }

  uint64_t last_instance_ = 0;
};

}  // namespace pmad
