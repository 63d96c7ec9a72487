#include "history/port_watch.hpp"

#include "witness/host_witness.hpp"

namespace pmad {
namespace {

constexpr Duration kLongestLinkReuse = 1s;

health::NameSet name_set(CounterSet counters) {
  health::NameSet names;
  for (const std::string_view name : names_of(counters)) names.emplace(name);
  return names;
}

}  // namespace

health::Observation observation_of(const Ledger& ledger, CounterSet readable, CounterSet reset_by_others) {
  health::Observation seen{.totals_id = ledger.contents().totals_id,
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

PortWatch::PortWatch(PortId port, std::shared_ptr<Recorder> recorder, const Wakeup& sampler)
    : port_(std::move(port)), recorder_(std::move(recorder)), sampler_(sampler) {
  recorder_->attach(sampler_);
}

// The link is read after the counters, so that a counter never tells of a fall that the state has yet to
// show.
void PortWatch::observe(health::Observation seen, const SampleTiming& timing, Duration idle_period,
                        bool may_save) {
  if (recorder_->label().is_roce) seen.carrier_losses = health::read_carrier_losses(port_);
  seen.port_error_events = port_error_events_.exchange(0);
  seen.link = link_for(seen, timing);
  observed_sample_ = timing.began;
  seen.next_due = std::max(timing.began + idle_period, timing.rested_at);
  // A verdict is only as fresh as the link, which may be older than the counters.
  recorder_->observe(sampler_, std::move(seen), link_read_with_, may_save);
}

// Reading it costs three firmware commands, which a stream of requests would repeat ten times a second.
std::optional<health::Link> PortWatch::link_for(const health::Observation& seen, const SampleTiming& timing) {
  const auto downs = seen.totals.find(std::string(kCounters[kLinkDowns].name));
  const uint64_t falls = (downs != seen.totals.end() ? downs->second : 0) + seen.carrier_losses.value_or(0);
  const bool may_have_changed = std::exchange(falls_, falls) != falls || seen.port_error_events > 0 ||
                                recorder_->link_changed_after(link_read_with_) ||
                                recorder_->was_asked_after(link_read_with_);
  const bool was_active = link_ && link_->is_active();
  if (may_have_changed || !was_active || timing.began - kLongestLinkReuse >= link_read_with_.began) {
    link_ = health::read_port_link(port_);
    link_read_with_ = timing;
  }
  return link_;
}

void PortWatch::record_sets() {
  if (sets_.has_any() && set_pace_.admit(Clock::now())) recorder_->record_sets(sets_);
}

Time PortWatch::sample_due_after(const SampleTiming& timing) const {
  // While samples fail to reach the history, hurrying the next would not bring a newer link.
  const SampleTiming& link = timing.began == observed_sample_ ? link_read_with_ : timing;
  if (recorder_->link_changed_after(link)) return timing.rested_at;
  return recorder_->was_asked_after(link) ? std::max(link.next_due, timing.rested_at) : kNever;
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
