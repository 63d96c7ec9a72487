// The PortSamplesControl mechanism: counts over an interval, as the difference of two snapshots.
#pragma once

#include "counters/snapshot.hpp"
#include "mad/samples.hpp"

namespace pmad {

class SampleControl {
 public:
  // The longest tick that the attribute can express: 256 times ten bit times of one lane.
  static constexpr uint8_t kTick = 0xff;

  static bool can_sample(const SampleOrder& order, CounterSet available);

  // Ignored while an earlier order is under way.
  void start(const SampleOrder& order, uint8_t port, double lane_gbaud, Time now);
  // Moves on if the snapshot was taken at or after due().
  void advance(const Snapshot& snapshot);

  SampleStatus status() const { return status_; }
  // When the mechanism next needs a snapshot of port().
  Time due() const { return due_; }
  uint8_t port() const { return port_; }
  const SampleOrder& order() const { return order_; }
  const SampleCounts& counts() const { return counts_; }

 private:
  SampleStatus status_ = SampleStatus::done;
  Time due_ = kNever;
  uint8_t port_ = 0;
  SampleOrder order_;
  Duration interval_{};
  Counts totals_at_start_{};
  SampleCounts counts_{};
};

}  // namespace pmad
