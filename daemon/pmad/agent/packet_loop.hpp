// The body of a port's packet thread, which alone touches that port's QPs.
#pragma once

#include <sched.h>

#include "agent/port_shared.hpp"
#include "agent/qp1_server.hpp"
#include "agent/self_check.hpp"
#include "agent/table_reader.hpp"
#include "agent/take_over.hpp"
#include "pma/busy_poll.hpp"

namespace pmad {

struct DeviceLost : std::runtime_error {
  DeviceLost() : runtime_error("the device has failed, or was removed") {}
};

class PacketLoop {
 public:
  // While the UD QPs keep the thread busy, it looks at QP1, events and settings this often.
  static constexpr Duration kPollDescriptorsEvery = 5ms;

  PacketLoop(PortShared& shared, UmadPort registered, ClaimStore& claims, const Worker& worker);

  // Returns when asked to stop. Throws when the port can no longer be served.
  void run();

 private:
  Time serve_waiting(Time now);
  bool awaits_snapshot();
  void sleep(Time deadline);
  void poll_descriptors(Time deadline);
  void take_from_other_threads();
  void handle_events();
  void apply_tables(const PortTables& tables);
  void apply_settings();
  void follow_take_over();
  void set_affinity();
  void begin_serving();
  void publish();

  PortShared& shared_;
  const Worker& worker_;
  const Log log_;
  Settings settings_;
  BusyPoll busy_poll_;
  std::optional<PortTables> tables_;
  cpu_set_t inherited_cpus_{};
  AgentReport report_;
  std::string logged_finding_;

  VerbsPort verbs_;
  Agent agent_;
  Partitions partitions_;
  TableReader table_reader_;
  SelfCheck self_check_;
  Qp1Server qp1_;
  TakeOver take_over_;
};

}  // namespace pmad
