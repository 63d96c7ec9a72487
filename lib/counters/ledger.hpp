// A port's totals that never go down, and the baselines that a Set moves.
#pragma once

#include "counters/table.hpp"

namespace pmad {

class Ledger {
 public:
  struct Entry {
    uint64_t total = 0;
    uint64_t last_reading = 0;
    std::array<uint64_t, 2> baseline{};  // by CounterAttribute; never above the total
    bool known = false;                  // the source has given a value at least once
    bool wide = false;                   // the source counts beyond the PortCounters field

    bool operator==(const Entry&) const = default;
  };
  using Entries = std::array<Entry, kCounterCount>;

  Ledger() = default;
  explicit Ledger(const Entries& entries) : entries_(entries) {}

  // Adds what the source counted since its last readings. A lower reading means that it was reset.
  void absorb(const Readings& readings, CounterSet wide = {});
  // The source is known to have restarted these counters from zero.
  void note_source_reset(CounterSet counters);
  void clear(CounterAttribute attribute, CounterSet counters);

  const Entries& entries() const { return entries_; }
  Counts totals() const;
  Counts since_clear(CounterAttribute attribute) const;
  CounterSet known() const;
  // Narrow source counters whose last reading is at least this share of their maximum.
  CounterSet filled_to(unsigned percent) const;
  CounterSet saturated() const { return filled_to(100); }

  bool operator==(const Ledger&) const = default;

 private:
  Entries entries_{};
};

}  // namespace pmad
