// A supervisor on a FakeHost, stepped as the daemon steps it.
#pragma once

#include "config/config_file.hpp"
#include "supervisor/supervisor.hpp"
#include "unit/supervisor/fake_host.hpp"

namespace pmad {

class SupervisedHost {
 public:
  SupervisedHost() { set_log_level("off"); }

  void step() {
    do due = supervisor.step();
    while (due <= host.clock);
  }

  // Until threads have done all that they were asked to.
  void settle() {
    for (int round = 0; round < 3; ++round) {
      step();
      host.let_threads_run();
    }
    step();
  }

  // The supervisor is called only at the times that it asked for.
  void pass(Duration span) {
    const Time end = host.clock + span;
    while (due <= end) {
      host.clock = due;
      step();
    }
    host.clock = end;
  }

  void plug(const std::string& name, uint8_t ports = 1) {
    host.plug(name, ports);
    supervisor.note_device_event();
  }

  void reload(const std::string& text) { supervisor.reconfigure(parse_config(text, "f.toml")); }

  void end_thread(const std::string& port, const std::string& failure) const {
    const auto thread = host.thread_of(port);
    thread->failure = failure;
    thread->has_ended = true;
  }

  PortReport report(const std::string& port) const {
    for (const PortReport& listed : supervisor.reports()) {
      if (PortId{listed.device, listed.port}.name() == port) return listed;
    }
    return {.phase = "absent"};
  }

  FakeHost host;
  Supervisor supervisor{{}, host};
  Time due = kNever;
};

}  // namespace pmad
