// The daemon's own per-port objects, with one partition, on a MemoryNic.
#pragma once

#include "agent/partitions.hpp"
#include "memory_nic/memory_nic.hpp"

namespace pmad {

// Calls of operator new on this thread so far.
uint64_t allocations();

class Rig : public CounterFeed {
 public:
  Rig() {
    set_log_level("warning");
    post_sample(kNever);
    set_table({PKey{0xffff}});
  }

  void want_sample(uint8_t /*port*/, uint64_t /*sample_number*/) override {}
  ClearTicket clear(uint8_t /*port*/, CounterAttribute /*attribute*/, CounterSet /*counters*/) override {
    return 1;
  }
  ClearTicket note_manager(uint8_t /*port*/) override { return 1; }

  void post_sample(Time fresh_until) {
    exchange_.post(1, {.sample_number = ++samples_,
                       .timing = {.fresh_until = fresh_until},
                       .known = kAllCounters,
                       .has_counters = true});
  }
  void set_table(const std::vector<PKey>& table) { partitions_.reconcile(table, {}); }
  // One turn of the packet thread's loop.
  bool serve() { return partitions_.serve(Clock::now()); }
  uint64_t drops(Drop reason) const { return tallies_.drops[raw(reason)].read(); }

  static provider::MemoryNic& nic() { return provider::MemoryNic::only(); }

 private:
  uint64_t samples_ = 0;
  VerbsPort port_{{"memory", 1}};
  SnapshotExchange exchange_;
  Wakeup wakeup_;
  Tallies tallies_;
  Agent agent_{{1, {1}}, *this, exchange_, wakeup_, tallies_, daemon_log()};
  Partitions partitions_{port_, agent_, wakeup_};
};

}  // namespace pmad
