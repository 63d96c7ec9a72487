#include "sampling/sampler.hpp"

#include "sampling/hardware_clear.hpp"
#include "sysfs/about_host.hpp"

namespace pmad {
namespace {

constexpr unsigned kClearAtPercent = 90;
constexpr Duration kBetweenClears = 60s;
constexpr Duration kBetweenFailedProbes = 2s;
constexpr Duration kBetweenFailedSamples = 500ms;

}  // namespace

Sampler::Sampler(const PortId& port, const fs::path& counters_dir, std::shared_ptr<LedgerStore> store,
                 SnapshotExchange& exchange, const Wakeup& when_finished, std::shared_ptr<Recorder> recorder)
    : port_(port),
      reads_hardware_(counters_dir.empty()),
      log_(port_log(port)),
      store_(std::move(store)),
      exchange_(exchange),
      main_thread_(when_finished),
      claimed_(port.number, log_),
      source_(reads_hardware_ ? port.folder() : port.folder(counters_dir)) {
  if (recorder)
    watch_ = std::make_unique<PortWatch>(port, reads_hardware_ ? fs::path(kSysfsDevices) : counters_dir,
                                         std::move(recorder), worker_.wakeup());
  worker_.start("read " + port.name(), [this] { run(); }, when_finished);
}

void Sampler::configure(const SamplerSettings& settings) {
  if (settings_.exchange(settings) != settings) worker_.wakeup().signal();
}

void Sampler::want_sample(uint64_t sample_number) {
  uint64_t wanted = wanted_;
  while (wanted < sample_number && !wanted_.compare_exchange_weak(wanted, sample_number)) {
  }
  if (wanted < sample_number && !expects_demand_) worker_.wakeup().signal();
}

bool Sampler::ask_for_sample(Time asked_at, bool with_driver) {
  Demand& demand = with_driver ? for_driver_ : for_totals_;
  if (asked_at <= demand.fresh_until.load()) return true;
  if (asked_at > demand.asked_at.load()) {
    demand.asked_at = asked_at;
    worker_.wakeup().signal();
  }
  return asked_at <= demand.fresh_until.load();
}

void Sampler::change_ledger(const std::function<void(Ledger&)>& change) {
  store_->update(log_, std::cref(change),
                 [&](const Ledger* ledger, const std::string& file_error) { publish(ledger, file_error); });
}

void Sampler::begin_serving(bool after_gap) {
  ++times_served_;
  if (!after_gap) return;
  has_open_gap_ = true;
  change_ledger([&](Ledger& ledger) { close_gap(ledger); });
}

// If the state file cannot be read yet, the first sample that can be added comes here again.
void Sampler::close_gap(Ledger& ledger) {
  if (!has_open_gap_.exchange(false)) return;
  // What was counted during the gap is new to the manager, unless an earlier packet thread has shown it.
  const Counts last_shown = times_served_ == 1 ? totals_at_start_.value_or(ledger.totals()) : ledger.totals();
  if (ledger.restart_for_manager(last_shown))
    log_->info("OpenSM may have read zeros while pmad was away, so it is shown a reset; the totals carry on");
}

void Sampler::set_claim(std::weak_ptr<const Claim> claim, std::optional<Capabilities> driver_offers) {
  claimed_.set_claim(std::move(claim), driver_offers);
  worker_.wakeup().signal();
}

bool Sampler::with_settled_ledger(std::optional<Time> since, const std::function<void(Ledger&)>& action) {
  bool is_settled = false;
  store_->update(
      log_,
      [&](Ledger& ledger) {
        const bool is_fresh = since && sample_number_ != 0 && timing_.began >= *since;
        is_settled = !since || (is_fresh && ledger.recheck_at(readable_) == kNever);
        is_settled ? action(ledger) : want_sample(sample_number_ + 1);
      },
      [&](const Ledger* ledger, const std::string& file_error) {
        if (is_settled) publish(ledger, file_error);
      });
  return is_settled;
}

void Sampler::run() {
  for (std::string logged_failure; !worker_.stopping();) {
    const SamplerSettings settings = settings_.load();
    if (watch_) watch_->record_sets();
    // This is cleared before `wanted_` is read, so that a request either shows there or wakes this thread.
    if (Clock::now() >= timing_.next_due) expects_demand_ = false;
    if (const Time due = next_sample_at(settings); Clock::now() < due) {
      worker_.wakeup().wait_until(expects_demand_ ? std::min(due, timing_.next_due) : due);
      continue;
    }
    expects_demand_ = wanted_ > sample_number_;
    try {
      take_sample(settings);
    } catch (const std::exception& error) {
      if (std::exchange(logged_failure, error.what()) != error.what())
        log_->warn("no sample: {}", error.what());
      worker_.wakeup().wait_until(Clock::now() + kBetweenFailedSamples);
    }
  }
}

Time Sampler::next_sample_at(const SamplerSettings& settings) const {
  const bool wanted = wanted_ > sample_number_ || for_totals_.is_open() || for_driver_.is_open();
  if (sample_number_ == 0) return settings.watched || wanted ? kLongAgo : kNever;
  // A sample that is still fresh may lack the driver's counters.
  if (settings != sampled_with_ || for_driver_.is_open()) return timing_.rested_at;

  Time due =
      std::min(recheck_at_, settings.watched ? timing_.began + settings.idle_period - jitter_ : kNever);
  due = std::min(due, due_for_history());
  if (wanted) due = std::min(due, timing_.next_due);
  if (claimed_.has_narrow_traffic())
    due = std::min(due, timing_.began + ClaimedHardware::kNarrowTrafficPeriod);
  if (cleared_in_hardware_.any()) due = kLongAgo;
  if (nearly_full_) due = std::min(due, next_clear_at_);
  return std::max(due, timing_.rested_at);
}

Time Sampler::due_for_history() const {
  return watch_ && sampled_with_.watched ? watch_->sample_due_after(timing_) : kNever;
}

void Sampler::take_sample(const SamplerSettings& settings) {
  // The history must be told of a longer period, or it would record the longer wait as a gap.
  if (watch_ && settings != sampled_with_) watch_->observe_next();
  if (std::exchange(sampled_with_, settings).reloads != settings.reloads) source_.try_refused_again();
  source_.keep_files_open(reads_hardware_ && settings.keep_files_open);
  if (watch_) watch_->keep_files_open(settings.keep_files_open);
  if (nearly_full_ && settings.clear_saturated && Clock::now() >= next_clear_at_) clear_hardware();
  const Sample sample = read_source();
  // Before the sample is stored, because traffic between the reading and the reset is lost.
  const bool traffic_was_reset = claimed_.reset_traffic_if_filling(sample);
  record(sample);
  cleared_in_hardware_ = traffic_was_reset ? kTrafficGroup : CounterSet{};
}

Sample Sampler::read_source() {
  Sample sample = source_.read(Clock::now(), worker_.stopping());
  // The link's rate costs a firmware command, and only the judging of a fall needs it.
  if (has_fall_) sample.link = read_link(port_).rate.value_or(kFastestLink);
  read_driver_counters(sample);
  for (const std::string& complaint : source_.take_complaints()) log_->warn("{}", complaint);
  return sample;
}

// All of them on demand and for the metrics. The history needs only those that tell of retransmissions.
void Sampler::read_driver_counters(Sample& sample) {
  driver_gauges_.reset();
  const bool is_due = sampled_with_.watched && sample.at >= next_driver_read_at_;
  if (is_due) next_driver_read_at_ = sample.at + sampled_with_.idle_period / 2;
  if (for_driver_.is_open() || (is_due && sampled_with_.exports_driver_counters)) {
    driver_gauges_ = source_.read_driver_counters(sample, worker_.stopping());
  } else if (is_due || due_for_history() != kNever) {
    source_.read_driver_counters(sample, worker_.stopping(), kRetransmissionCounters);
  }
}

void Sampler::clear_hardware() {
  const ClearResult result =
      clear_hardware_errors(port_, claimed_.claim().get(), [&] { record(read_source()); });
  if (result == ClearResult::sent) cleared_in_hardware_ = kClearedInHardware;
  next_clear_at_ = Clock::now() + (result == ClearResult::unknown ? kBetweenFailedProbes : kBetweenClears);
}

void Sampler::record(const Sample& sample) {
  const SampleTiming timing = time_sample(sample.at, Clock::now(), sampled_with_.max_age);
  CounterSet reset_by_others;
  std::optional<Observation> seen;
  const auto tell_history = [&] {
    if (seen) watch_->observe(std::move(*seen), timing, sampled_with_.idle_period);
    seen.reset();
  };
  const auto show = [&](const Ledger* ledger, const std::string& file_error) {
    if (worker_.stopping()) return;
    ++sample_number_;
    timing_ = timing;
    readable_ = present_in(sample.readings);
    why_none_readable_ = source_.why_no_counters();
    recheck_at_ = Clock::now() + kBetweenFailedSamples;
    if (ledger != nullptr) {
      plan_next_sample(sample, *ledger);
      report_sample(sample, *ledger);
      const bool must_observe = reset_by_others.any() || !sample.driver.empty();
      if (watch_ && sampled_with_.watched &&
          (must_observe || !watch_->passes_over(*ledger, timing, sampled_with_.idle_period))) {
        seen = observation_of(*ledger, readable_, reset_by_others);
      }
    }
    // A port is ready only once its history has a baseline. After that, no reply waits for the history.
    if (sample_number_ == 1) tell_history();
    publish(ledger, file_error);
  };
  store_->update(log_, [&](Ledger& ledger) { reset_by_others = absorb(sample, ledger); }, show);
  tell_history();
  if (sample_number_ == 1) main_thread_.signal();
  if (for_totals_.meet(timing.fresh_until)) main_thread_.signal();
  if (driver_gauges_ && for_driver_.meet(timing.fresh_until)) main_thread_.signal();
}

// Returns the counters that someone else has reset.
CounterSet Sampler::absorb(const Sample& sample, Ledger& ledger) {
  // The device may be back already, with a sampler whose readings are newer than these.
  if (worker_.stopping()) return {};
  if (!totals_at_start_) {
    ledger.note_gap();
    totals_at_start_ = ledger.totals();
  }
  close_gap(ledger);
  // One lower reading proves that our Set worked, even for counters that have since passed their old value.
  const CounterSet cleared = std::exchange(cleared_in_hardware_, {});
  if ((ledger.fallen_in(sample.readings) & cleared & ~kCongestionGroup).any()) {
    ledger.note_source_reset(cleared & present_in(sample.readings));
    if (cleared == kClearedInHardware)
      log_->info("cleared the hardware's error counters, which were nearly full; the totals carry on");
  }
  return ledger.absorb(sample);
}

void Sampler::plan_next_sample(const Sample& sample, const Ledger& ledger) {
  // Samplers that wake together wait for each other's locks in the kernel.
  jitter_ = Duration(
      std::uniform_int_distribution<Duration::rep>(0, sampled_with_.idle_period.count() / 20)(random_));
  const CounterSet readable = present_in(sample.readings);
  has_fall_ = ledger.recheck_at(kAllCounters) != kNever;
  recheck_at_ = std::min(ledger.recheck_at(readable), source_.recheck_at());
  nearly_full_ =
      sampled_with_.clear_saturated && reads_hardware_ &&
      (ledger.filled_to(kClearAtPercent) & kErrorGroup & readable & ~ledger.fallen_in(sample.readings)).any();
}

void Sampler::report_sample(const Sample& sample, const Ledger& ledger) {
  report_.with([&](CounterReport& report) {
    report.source = source_.folder();
    if (readable_.any()) report.sampled_at = sample.at;
    if (!driver_gauges_) return;
    report.driver_read_at = sample.at;
    report.driver_gauges = *driver_gauges_;
    report.driver_counters.clear();
    for (const auto& [name, total] : ledger.contents().driver) {
      if (sample.driver.contains(name)) report.driver_counters[name] = total.count();
    }
  });
  if (watch_) return;  // its history tells of saturation
  // PortXmitWait fills in seconds on a busy link, and is no fault.
  for (const std::string_view name : names_of(ledger.saturated() & ~saturation_logged_ & ~kCongestionGroup)) {
    log_->warn("{} is saturated at its source and counts no further; see clear_saturated in pmad.toml(5)",
               name);
  }
  saturation_logged_ |= ledger.saturated();
}

void Sampler::publish(const Ledger* loaded, const std::string& file_error) {
  const Ledger none;
  const Ledger& ledger = loaded != nullptr ? *loaded : none;
  if (loaded != nullptr) claimed_.prepare_hand_back(ledger);
  const NoCounters source_says = readable_.any() ? NoCounters::has_some : why_none_readable_;
  const PortStatus status{.port = port_.number,
                          .no_counters = loaded != nullptr ? source_says : NoCounters::state_unreadable,
                          .totals_id = ledger.contents().totals_id,
                          .absent = ~ledger.known(),
                          .unreadable = ledger.known() & ~readable_,
                          .saturated = ledger.saturated(),
                          .host = host_name(),
                          .device = port_.device};
  report_.with([&](CounterReport& report) {
    report.no_counters = status.no_counters;
    report.totals_id = status.totals_id;
    report.known = ledger.known();
    report.unreadable = status.unreadable;
    report.saturated = status.saturated;
    report.totals = ledger.totals();
    report.state_error = file_error;
  });
  exchange_.post(port_.number, Snapshot::of(ledger, sample_number_, timing_, status));
}

}  // namespace pmad
