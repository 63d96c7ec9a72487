#include "watch/port_watch.hpp"

#include <algorithm>

#include "sysfs/host_links.hpp"

namespace pmad {
namespace {

constexpr Duration kBetweenQuietObservations = 1s;

NameSet name_set(CounterSet counters) {
  NameSet names;
  for (const std::string_view name : names_of(counters)) names.emplace(name);
  return names;
}

}  // namespace

Observation observation_of(const Ledger& ledger, CounterSet readable, CounterSet reset_by_others) {
  Observation seen{.totals_id = ledger.contents().totals_id,
                   .unreadable = name_set(ledger.known() & ~readable),
                   .saturated = name_set(ledger.saturated()),
                   .reset = name_set(reset_by_others)};
  seen.hides_errors = ledger.contents().source == "counters" && (ledger.known() & kErrorGroup).none();
  for (const auto& counter : kCounters) {
    const Ledger::Entry& entry = ledger.contents().entries[counter.id];
    if (entry.known) seen.totals.emplace(counter.name, entry.total.count());
  }
  for (const auto& [name, total] : ledger.contents().driver) seen.totals.emplace(name, total.count());
  return seen;
}

PortWatch::PortWatch(PortId port, const fs::path& counters, std::shared_ptr<Recorder> recorder,
                     const Wakeup& sampler)
    : port_(std::move(port)), link_(port_), recorder_(std::move(recorder)), sampler_(sampler) {
  if (recorder_->label().is_roce) interface_.emplace(port_, InterfaceFolders{.counters = counters});
  recorder_->attach(sampler_);
}

bool PortWatch::is_awaited() const {
  return recorder_->link_changed_after(complete_) || recorder_->was_asked_after(complete_);
}

// An observation costs three firmware commands, which a stream of requests would repeat ten times a second.
bool PortWatch::passes_over(const Ledger& ledger, const SampleTiming& timing, Duration idle_period) {
  const Counts totals = ledger.totals();
  const bool is_quiet = std::ranges::all_of(kCounters, [&](const CounterInfo& counter) {
    return counter.group != Group::error || totals[counter.id] == totals_[counter.id];
  });
  totals_ = totals;
  const bool is_due =
      timing.began - std::min(kBetweenQuietObservations, idle_period / 2) >= observed_.began || is_awaited();
  if (is_due || !is_quiet) return false;
  passed_over_ = timing.began;
  return true;
}

// The link is read after the counters, so that a link-down is never counted before the state shows it.
void PortWatch::observe(Observation seen, const SampleTiming& timing, Duration idle_period) {
  seen.port_error_events = port_error_events_.exchange(0);
  seen.link = link_of(link_.read(keep_files_open_));
  seen.next_due = std::max(timing.began + idle_period, timing.rested_at);
  observed_ = timing;
  const bool was_awaited = is_awaited();
  if (interface_) interface_->add_to(seen, timing.began, was_awaited, keep_files_open_);
  if (!interface_) {
    complete_ = timing;
  } else if (was_awaited || seen.ethernet) {
    // Readings of the network interface are paced like those of the counters.
    complete_ = time_sample(timing.began, Clock::now(), timing.fresh_until - timing.began);
  }
  recorder_->observe(sampler_, std::move(seen), complete_);
}

void PortWatch::record_sets() {
  if (sets_.has_any() && set_pace_.admit(Clock::now())) recorder_->record_sets(sets_);
}

Time PortWatch::sample_due_after(const SampleTiming& timing) const {
  const SampleTiming& known =
      timing.began == passed_over_ || timing.began == observed_.began ? complete_ : timing;
  if (recorder_->link_changed_after(known)) return timing.rested_at;
  return recorder_->was_asked_after(known) ? std::max(known.next_due, timing.rested_at) : kNever;
}

void PortWatch::note_set(const Mad& set, const Address& from) {
  if (sets_.put(set, from)) sampler_.signal();
}

void PortWatch::note_link_event(uint64_t port_errors) {
  port_error_events_ += port_errors;
  recorder_->note_link_event(Clock::now());
  sampler_.signal();
}

}  // namespace pmad
