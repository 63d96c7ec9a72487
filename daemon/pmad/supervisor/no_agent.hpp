// Stands in for the packet thread of a port that is watched and not served, so that its samplers wait for
// udev and back off as any port's do.
#pragma once

#include "supervisor/host.hpp"

namespace pmad {

class NoAgent : public PacketThread {
 public:
  NoAgent(CounterThreads& counters, uint8_t port) : counters_(counters), port_(port) {}

  void request_stop() override { has_ended_ = true; }
  bool has_ended() override { return has_ended_; }
  void configure(const Settings& /*settings*/) override {}
  bool is_ready() override { return counters_.report(port_).no_counters != NoCounters::not_sampled; }
  bool answered_last_ping() override { return true; }
  AgentReport report() override { return {}; }
  std::string failure() override { return {}; }

 private:
  CounterThreads& counters_;
  const uint8_t port_;
  bool has_ended_ = false;
};

}  // namespace pmad
