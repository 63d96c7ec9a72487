// A sampler's side of its port's history: it adds the link to each sample, and takes the packet thread's
// notes.
#pragma once

#include "base/rate_limiter.hpp"
#include "counters/ledger.hpp"
#include "rdma/inventory.hpp"
#include "sysfs/roce_interface.hpp"
#include "watch/recorder.hpp"

namespace pmad {

// The counters' part of an observation.
Observation observation_of(const Ledger& ledger, CounterSet readable, CounterSet reset_by_others);

class PortWatch {
 public:
  // `counters` is the folder from which the sampler reads the devices' counters.
  PortWatch(PortId port, const fs::path& counters, std::shared_ptr<Recorder> recorder, const Wakeup& sampler);
  ~PortWatch() { recorder_->detach(sampler_); }
  PortWatch(const PortWatch&) = delete;
  PortWatch& operator=(const PortWatch&) = delete;

  // For the sampler's thread. A sample that has no new error, and that nobody waits for, may go unobserved.
  bool passes_over(const Ledger& ledger, const SampleTiming& timing, Duration idle_period);
  void keep_files_open(bool keep) { keep_files_open_ = keep; }
  void observe_next() { observed_ = {}; }
  void observe(Observation seen, const SampleTiming& timing, Duration idle_period);
  void record_sets();
  // When a question, or an event of the link, calls for the sample after this one. kNever if none does.
  Time sample_due_after(const SampleTiming& timing) const;

  // For the packet thread. Neither waits.
  void note_set(const Mad& set, const Address& from);
  void note_link_event(uint64_t port_errors);

 private:
  bool is_awaited() const;

  const PortId port_;
  LinkReader link_;
  std::optional<RoceInterface> interface_;
  bool keep_files_open_ = false;
  const std::shared_ptr<Recorder> recorder_;
  const Wakeup& sampler_;
  SetInbox sets_;
  // In a flood, Sets are counted in the inbox rather than each costing an entry and a write of the file.
  RateLimiter set_pace_{8, 5s};
  std::atomic<uint64_t> port_error_events_ = 0;
  SampleTiming observed_;
  SampleTiming complete_;  // the last that may answer a question; on RoCE it has a reading of the interface
  Time passed_over_ = kLongAgo;  // when the last such sample began
  Counts totals_{};
};

}  // namespace pmad
