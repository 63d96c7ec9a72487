#include "sampling/sampler.hpp"

#include "sampling/hardware_clear.hpp"

namespace pmad {
namespace {

constexpr unsigned kClearAtPercent = 90;
constexpr Duration kBetweenClears = 60s;
constexpr Duration kBetweenFailedProbes = 2s;

bool any_went_down(const Ledger& ledger, const Readings& readings, CounterSet among) {
  return std::ranges::any_of(kCounters, [&](const CounterInfo& counter) {
    return among[counter.id] &&
           readings[counter.id].value_or(UINT64_MAX) < ledger.entries()[counter.id].last_reading;
  });
}

}  // namespace

Sampler::Sampler(const PortId& port, const fs::path& counters_dir, std::shared_ptr<LedgerStore> store,
                 SnapshotExchange& exchange, const Wakeup& when_finished)
    : port_(port),
      reads_hardware_(counters_dir.empty()),
      log_(port_log(port)),
      store_(std::move(store)),
      exchange_(exchange),
      source_(reads_hardware_ ? port.folder() : port.folder(counters_dir), reads_hardware_) {
  worker_.start("read " + port.name(), [this] { run(); }, when_finished);
}

void Sampler::configure(const SamplerSettings& settings) {
  if (settings_.exchange(settings) != settings) worker_.wakeup().signal();
}

void Sampler::want_sample(uint64_t sample_number) {
  uint64_t wanted = wanted_;
  while (wanted < sample_number && !wanted_.compare_exchange_weak(wanted, sample_number)) {
  }
  if (wanted < sample_number) worker_.wakeup().signal();
}

void Sampler::clear(const std::array<CounterSet, 2>& by_attribute) {
  store_->update(
      log_,
      [&](Ledger& ledger) {
        for (const CounterAttribute attribute : kCounterAttributes)
          ledger.clear(attribute, by_attribute[attribute]);
      },
      [&](const Ledger& ledger, const std::string& store_error) { publish(ledger, store_error); });
}

void Sampler::run() {
  while (!worker_.stopping()) {
    const SamplerSettings settings = settings_.load();
    if (const Time due = next_sample_at(settings); Clock::now() < due) {
      worker_.wakeup().wait_until(due);
    } else {
      take_sample(settings);
    }
  }
}

Time Sampler::next_sample_at(const SamplerSettings& settings) const {
  const bool wanted = wanted_ > sample_number_;
  if (sample_number_ == 0) return settings.served || wanted ? kLongAgo : kNever;
  if (settings != sampled_with_) return timing_.rested_at;

  Time due = settings.served ? timing_.began + settings.idle_period : kNever;
  if (wanted) due = std::min(due, timing_.next_due);
  if (nearly_full_) due = std::min(due, next_clear_at_);
  return std::max(due, timing_.rested_at);
}

void Sampler::take_sample(const SamplerSettings& settings) {
  sampled_with_ = settings;
  if (nearly_full_ && settings.clear_saturated && Clock::now() >= next_clear_at_) clear_hardware();

  const Time began = Clock::now();
  const Readings readings = source_.read(began, worker_.stopping());
  for (const std::string& complaint : source_.take_complaints()) log_->warn("{}", complaint);
  if (settings.read_driver_counters && began >= next_driver_read_at_) {
    next_driver_read_at_ = began + settings.idle_period / 2;
    report_.with([values = source_.read_driver_counters()](CounterReport& report) {
      report.driver_counters = values;
    });
  }
  record(readings, began, settings);
}

void Sampler::clear_hardware() {
  const ClearResult result = clear_hardware_errors(port_, [&] {
    const Time began = Clock::now();
    record(source_.read(began, worker_.stopping()), began, sampled_with_);
  });
  clear_was_sent_ = result == ClearResult::sent;
  next_clear_at_ = Clock::now() + (result == ClearResult::unknown ? kBetweenFailedProbes : kBetweenClears);
}

void Sampler::record(const Readings& readings, Time began, const SamplerSettings& settings) {
  const SampleTiming timing = time_sample(began, Clock::now(), settings.max_age);
  const auto absorb = [&](Ledger& ledger) {
    // The device may be back already, with a sampler whose readings are newer than these.
    if (worker_.stopping()) return;
    // One lower reading proves that our Set worked, even for counters that have since passed their old value.
    if (std::exchange(clear_was_sent_, false) && any_went_down(ledger, readings, kErrorGroup)) {
      ledger.note_source_reset(kErrorGroup & present_in(readings));
      log_->info("cleared the hardware's error counters, which were nearly full; the totals carry on");
    }
    ledger.absorb(readings, source_.layout().wide);
    ++sample_number_;
    timing_ = timing;
  };
  const auto show = [&](const Ledger& ledger, const std::string& store_error) {
    report_.with([&](CounterReport& report) {
      report.source = source_.layout().folder;
      report.unreadable = ledger.known() & ~present_in(readings);
      if (present_in(readings).any()) report.sampled_at = began;
    });
    publish(ledger, store_error);
    nearly_full_ = settings.clear_saturated && reads_hardware_ &&
                   (ledger.filled_to(kClearAtPercent) & kErrorGroup & present_in(readings)).any();
    for (const std::string_view name : names_of(ledger.saturated() & ~saturation_logged_)) {
      log_->warn("{} is saturated at its source and counts no further; see clear_saturated in pmad.toml(5)",
                 name);
    }
    saturation_logged_ |= ledger.saturated();
  };
  store_->update(log_, absorb, show);
}

void Sampler::publish(const Ledger& ledger, const std::string& store_error) {
  report_.with([&](CounterReport& report) {
    report.known = ledger.known();
    report.saturated = ledger.saturated();
    report.totals = ledger.totals();
    report.state_error = store_error;
  });
  exchange_.post(port_.number, Snapshot::of(ledger, sample_number_, timing_));
}

}  // namespace pmad
