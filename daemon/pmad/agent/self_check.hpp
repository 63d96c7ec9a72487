// The daemon's finding of who answers PerfMgt on a port. A request from the wire overrides the probe.
#pragma once

#include "client/probe.hpp"
#include "os/blocking_pool.hpp"
#include "os/guarded.hpp"
#include "os/wakeup.hpp"
#include "rdma/inventory.hpp"

namespace pmad {

class SelfCheck {
 public:
  SelfCheck(PortId port, const Wakeup& when_probed) : port_(std::move(port)), when_probed_(when_probed) {}

  // Probes when the port has become active, when `again` is set, and for as long as nothing is known.
  void port_changed(bool is_active, bool again);
  // Discards the finding, after the port was taken over or given back to the driver.
  void start_afresh();
  // Takes in the probe's result and what QP1 has heard. True if the finding may have changed.
  bool update(Time last_heard);

  const ProbeResult& finding() const { return finding_; }
  bool is_probing() const { return probe_started_ != kNever; }

 private:
  using Result = std::optional<std::pair<Time, ProbeResult>>;  // with the time that its probe was started

  const PortId port_;
  const Wakeup& when_probed_;
  ProbeResult finding_;
  bool is_active_ = false;
  Time last_heard_ = kLongAgo;
  Time probe_started_ = kNever;
  Guarded<Time> newest_probe_;
  Guarded<Result> result_;
  BlockingPool pool_{{.queued_per_lane = 1}};
};

}  // namespace pmad
