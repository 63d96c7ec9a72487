#include "counters/ledger.hpp"

#include <algorithm>
#include <utility>

namespace pmad {
namespace {

uint64_t narrow_maximum(const CounterInfo& counter) {
  const Field field = counter.in[kBasic].field;
  return field.exists() ? field.max() : UINT64_MAX;
}

}  // namespace

CounterSet Ledger::absorb(const Sample& sample) {
  // Two sources of one port count from different starts.
  const bool same_source = contents_.source.empty() || contents_.source == sample.source;
  CounterSet reset;
  for (const auto& counter : kCounters) {
    const auto& reading = sample.readings[counter.id];
    if (!reading) continue;
    Entry& entry = contents_.entries[counter.id];
    if (entry.known && !same_source) entry.total.restart_at(*reading);
    reset[counter.id] = entry.total.absorb(*reading, sample.at, {most_per_second(counter.unit, sample.link)});
    entry.known = true;
    entry.wide = entry.wide || sample.wide[counter.id] || *reading > narrow_maximum(counter);
    contents_.source = sample.source;
  }
  for (const auto& [name, reading] : sample.driver) {
    if (contents_.driver.size() < kMaxDriverCounters || contents_.driver.contains(name))
      contents_.driver[name].absorb(reading, sample.at, {.wraps_at_32_bits = sample.driver_wraps});
  }
  return reset;
}

void Ledger::note_source_reset(CounterSet counters) {
  for (const auto& counter : kCounters) {
    if (counters[counter.id]) contents_.entries[counter.id].total.restart_at(0);
  }
}

void Ledger::note_gap() {
  for (auto& [name, total] : contents_.driver) total.note_gap();
}

void Ledger::clear(CounterAttribute attribute, CounterSet counters) {
  for (const auto& counter : kCounters) {
    Entry& entry = contents_.entries[counter.id];
    if (counters[counter.id]) entry.baseline[attribute] = entry.total.count();
  }
}

void Ledger::rebase_to_source() {
  for (Entry& entry : contents_.entries)
    entry.baseline.fill(entry.total.count() - std::min(entry.total.count(), entry.total.last_reading()));
}

bool Ledger::restart_for_manager(const Counts& last_shown) {
  if (!std::exchange(contents_.has_manager, false)) return false;
  for (const auto& counter : kCounters) {
    Entry& entry = contents_.entries[counter.id];
    for (const CounterAttribute attribute : kCounterAttributes) {
      // The manager takes only the traffic from PortCountersExtended.
      if (attribute == kExtended && !(kTrafficGroup | kCastGroup)[counter.id]) continue;
      entry.baseline[attribute] =
          std::clamp(last_shown[counter.id], entry.baseline[attribute], entry.total.count());
    }
  }
  return true;
}

Counts Ledger::totals() const {
  Counts counts{};
  for (const auto& counter : kCounters) counts[counter.id] = contents_.entries[counter.id].total.count();
  return counts;
}

Counts Ledger::since_clear(CounterAttribute attribute) const {
  Counts counts = totals();
  for (const auto& counter : kCounters)
    counts[counter.id] -= contents_.entries[counter.id].baseline[attribute];
  return counts;
}

template <typename Holds>
CounterSet Ledger::counters_where(Holds holds) const {
  CounterSet found;
  for (const auto& counter : kCounters) found[counter.id] = holds(counter, contents_.entries[counter.id]);
  return found;
}

CounterSet Ledger::known() const {
  return counters_where([](const CounterInfo&, const Entry& entry) { return entry.known; });
}

CounterSet Ledger::fallen_in(const Readings& readings) const {
  return counters_where([&](const CounterInfo& counter, const Entry& entry) {
    return readings[counter.id].value_or(UINT64_MAX) < entry.total.last_reading();
  });
}

CounterSet Ledger::differs_from_source(CounterAttribute attribute) const {
  return counters_where([&](const CounterInfo&, const Entry& entry) {
    return entry.total.count() - entry.baseline[attribute] != entry.total.last_reading();
  });
}

Time Ledger::recheck_at(CounterSet counters) const {
  Time earliest = kNever;
  for (const auto& counter : kCounters) {
    if (counters[counter.id]) earliest = std::min(earliest, contents_.entries[counter.id].total.recheck_at());
  }
  return earliest;
}

CounterSet Ledger::filled_to(unsigned percent) const {
  return counters_where([&](const CounterInfo& counter, const Entry& entry) {
    const __uint128_t maximum = entry.wide ? UINT64_MAX : narrow_maximum(counter);
    return __uint128_t{entry.total.last_reading()} * 100 >= maximum * percent;
  });
}

}  // namespace pmad
