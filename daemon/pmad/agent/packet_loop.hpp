// The body of a port's packet thread, which alone touches that port's QPs.
#pragma once

#include <sched.h>

#include "agent/partitions.hpp"
#include "agent/port_service.hpp"
#include "agent/qp1_server.hpp"
#include "agent/self_check.hpp"

namespace pmad {

struct DeviceLost : std::runtime_error {
  DeviceLost() : runtime_error("the device was removed, or has failed") {}
};

class PacketLoop {
 public:
  // While the UD QPs keep the thread busy, it looks at QP1, events and orders this often.
  static constexpr Duration kLookAroundEvery = 5ms;

  PacketLoop(PortLink& link, const Worker& worker);

  // Returns when asked to stop. Throws when the port can no longer be served.
  void run();

 private:
  Time serve_waiting(Time now);
  void sleep(Time deadline);
  void attend_descriptors(Time deadline);
  void take_settings();
  void set_affinity();
  void handle_events();
  void read_tables(bool probe_again);
  void register_once_sampled();
  void publish();

  PortLink& link_;
  const Worker& worker_;
  const Log log_;
  Settings settings_;
  cpu_set_t inherited_cpus_{};
  AgentReport report_;
  uint64_t slept_at_generation_ = 0;
  std::string logged_finding_;

  // Destroyed from the last up, so the agent leaves QP1 before the QPs that it redirects to close.
  VerbsPort verbs_;
  Agent agent_;
  Partitions partitions_;
  SelfCheck self_check_;
  Qp1Server qp1_;
};

}  // namespace pmad
