#include "counters/ledger.hpp"

namespace pmad {
namespace {

uint64_t narrow_maximum(const CounterInfo& counter) {
  const Field field = counter.in[kBasic].field;
  return field.exists() ? field.max() : UINT64_MAX;
}

}  // namespace

void Ledger::absorb(const Readings& readings, CounterSet wide) {
  for (const auto& counter : kCounters) {
    const auto& reading = readings[counter.id];
    if (!reading) continue;
    Entry& entry = entries_[counter.id];
    const uint64_t counted = *reading < entry.last_reading ? *reading : *reading - entry.last_reading;
    entry.total = saturating_add(entry.total, counted);
    entry.last_reading = *reading;
    entry.known = true;
    entry.wide = entry.wide || wide[counter.id] || *reading > narrow_maximum(counter);
  }
}

void Ledger::note_source_reset(CounterSet counters) {
  for (const auto& counter : kCounters) {
    if (counters[counter.id]) entries_[counter.id].last_reading = 0;
  }
}

void Ledger::clear(CounterAttribute attribute, CounterSet counters) {
  for (const auto& counter : kCounters) {
    Entry& entry = entries_[counter.id];
    if (counters[counter.id]) entry.baseline[attribute] = entry.total;
  }
}

Counts Ledger::totals() const {
  Counts counts{};
  for (const auto& counter : kCounters) counts[counter.id] = entries_[counter.id].total;
  return counts;
}

Counts Ledger::since_clear(CounterAttribute attribute) const {
  Counts counts = totals();
  for (const auto& counter : kCounters) counts[counter.id] -= entries_[counter.id].baseline[attribute];
  return counts;
}

CounterSet Ledger::known() const {
  CounterSet known;
  for (const auto& counter : kCounters) known[counter.id] = entries_[counter.id].known;
  return known;
}

CounterSet Ledger::filled_to(unsigned percent) const {
  CounterSet filled;
  for (const auto& counter : kCounters) {
    const Entry& entry = entries_[counter.id];
    const __uint128_t maximum = entry.wide ? UINT64_MAX : narrow_maximum(counter);
    filled[counter.id] = __uint128_t{entry.last_reading} * 100 >= maximum * percent;
  }
  return filled;
}

}  // namespace pmad
