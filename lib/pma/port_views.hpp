// One agent's picture of the counters that it can be asked for, with the replies ready to send.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "counters/attributes.hpp"
#include "counters/snapshot.hpp"
#include "pma/counter_feed.hpp"

namespace pmad {

struct AgentLayout {
  uint8_t own_port = 1;        // 0 on a switch
  std::vector<uint8_t> ports;  // all that PortSelect may name, own_port included
};

struct alignas(64) PortView {
  std::array<Mad, 2> reply{};  // by CounterAttribute: encoded once per snapshot, but for what is echoed
  Time fresh_until = kLongAgo;
  bool successor_wanted = false;
  uint8_t port = 0;                // or kAllPorts
  ClearTicket manager_ticket = 0;  // 0 until a PerfMgr has asked
  Snapshot snapshot;

  bool was_sampled() const { return snapshot.sample_number != 0; }
  bool can_be_copied(Time now) const {
    return now <= fresh_until && successor_wanted && snapshot.has_counters && port != kAllPorts;
  }
};

class PortViews {
 public:
  PortViews(const AgentLayout& layout, CounterFeed& feed);

  void adopt(uint8_t port, const Snapshot& snapshot);

  // Null for a port that the device does not have.
  PortView* select(uint8_t port_select) { return by_port_select_[port_select]; }
  // A switch's external ports exist once its software shows counters for them.
  bool exists(const PortView& view) const {
    return !is_switch_ || view.port == 0 ||
           (view.port == kAllPorts ? has_external_ : view.snapshot.known.any());
  }
  // The view that the capability masks speak for.
  const PortView& described() { return is_switch_ ? sum_ : *select(0); }
  Capabilities capabilities() const { return capabilities_; }

  // Asks for the sample after this one; only the first call for each does anything.
  void want_successor(PortView& view, Time now) {
    if (!view.successor_wanted) ask_for_successor(view, now);
  }
  ClearTicket clear(const PortView& view, CounterAttribute which, CounterSet counters);
  ClearTicket note_manager(PortView& view);

 private:
  void ask_for_successor(PortView& view, Time now);
  void sum_ports();
  // The real ports behind a view.
  std::span<PortView> parts_of(const PortView& view);

  CounterFeed& feed_;
  bool is_switch_;
  bool has_external_ = false;
  Capabilities capabilities_;
  std::vector<PortView> ports_;
  PortView sum_;
  std::array<PortView*, 256> by_port_select_{};
};

}  // namespace pmad
