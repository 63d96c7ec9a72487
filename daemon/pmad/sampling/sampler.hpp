// The thread that reads one port's source, on demand and at a slow pace when nobody asks.
#pragma once

#include <random>

#include "host/port_report.hpp"
#include "os/guarded.hpp"
#include "os/worker.hpp"
#include "sampling/claimed_hardware.hpp"
#include "sampling/ledger_store.hpp"
#include "sampling/sampler_settings.hpp"
#include "sampling/snapshot_exchange.hpp"
#include "sysfs/counter_source.hpp"
#include "watch/port_watch.hpp"

namespace pmad {

class Sampler {
 public:
  // An empty `counters_dir` means sysfs. The external ports of a switch have no `recorder`.
  Sampler(const PortId& port, const fs::path& counters_dir, std::shared_ptr<LedgerStore> store,
          SnapshotExchange& exchange, const Wakeup& when_finished,
          std::shared_ptr<Recorder> recorder = nullptr);

  void configure(const SamplerSettings& settings);
  void want_sample(uint64_t sample_number);
  // For the main thread. True if the report has a sample that was fresh at that time. Otherwise one is taken,
  // and the main thread is signalled.
  bool ask_for_sample(Time asked_at, bool with_driver);
  // Stores and shows the change on the caller's thread, so a slow source does not hold up a Set.
  void change_ledger(const std::function<void(Ledger&)>& change);
  // For each packet thread, before it answers. `after_gap`: no agent was registered until now.
  void begin_serving(bool after_gap);
  // Lets `action` see or change the ledger, on the caller's thread. With `since`, that needs a later sample
  // with no unconfirmed drop of a counter, and otherwise another sample is requested. False if `action` was
  // not called.
  bool with_settled_ledger(std::optional<Time> since, const std::function<void(Ledger&)>& action);
  // See ClaimedHardware::set_claim().
  void set_claim(std::weak_ptr<const Claim> claim, std::optional<Capabilities> driver_offers);
  bool reads_hardware() const { return reads_hardware_; }

  CounterReport report() const { return report_.load(); }
  PortWatch* watch() { return watch_.get(); }
  Worker& worker() { return worker_; }

 private:
  // The main thread's request for a sample of one kind.
  struct Demand {
    std::atomic<Time> asked_at = kLongAgo;
    std::atomic<Time> fresh_until = kLongAgo;

    bool is_open() const { return asked_at.load() > fresh_until.load(); }
    // Records a new sample. Returns true if a request was pending.
    bool meet(Time sample_fresh_until) {
      const Time before = fresh_until.exchange(sample_fresh_until);
      return asked_at.load() > before;
    }
  };

  void run();
  Time next_sample_at(const SamplerSettings& settings) const;
  void take_sample(const SamplerSettings& settings);
  Time due_for_history() const;
  Sample read_source();
  void read_driver_counters(Sample& sample);
  void clear_hardware();
  void record(const Sample& sample);
  CounterSet absorb(const Sample& sample, Ledger& ledger);
  void close_gap(Ledger& ledger);
  void plan_next_sample(const Sample& sample, const Ledger& ledger);
  void report_sample(const Sample& sample, const Ledger& ledger);
  void publish(const Ledger* loaded, const std::string& file_error);

  const PortId port_;
  const bool reads_hardware_;
  const Log log_;
  const std::shared_ptr<LedgerStore> store_;
  SnapshotExchange& exchange_;
  const Wakeup& main_thread_;  // told of the first sample, of those that it asked for, and of the end
  Guarded<SamplerSettings> settings_;
  Guarded<CounterReport> report_;
  ClaimedHardware claimed_;
  std::atomic<unsigned> times_served_ = 0;
  std::atomic<bool> has_open_gap_ = false;
  std::atomic<uint64_t> wanted_ = 0;
  std::atomic<bool> expects_demand_ = false;  // it will look at `wanted_` in time, without being woken
  Demand for_totals_;
  Demand for_driver_;
  std::unique_ptr<PortWatch> watch_;

  // Of the last sample. Written by the sampler's thread under the store's lock.
  uint64_t sample_number_ = 0;
  SampleTiming timing_;
  CounterSet readable_;
  NoCounters why_none_readable_ = NoCounters::not_sampled;
  std::optional<Counts> totals_at_start_;  // before the first sample was added

  // The sampler's thread alone uses these.
  CounterSource source_;
  SamplerSettings sampled_with_;
  CounterSet saturation_logged_;
  std::optional<DriverCounts> driver_gauges_;  // set if this sample has all of hw_counters/
  bool has_fall_ = false;
  bool nearly_full_ = false;
  CounterSet cleared_in_hardware_;  // since the last sample, if our Set worked
  std::minstd_rand random_{std::random_device()()};
  Duration jitter_{};  // by which the next idle sample comes early
  Time recheck_at_ = kNever;
  Time next_clear_at_ = kLongAgo;
  Time next_driver_read_at_ = kLongAgo;

  Worker worker_;
};

}  // namespace pmad
