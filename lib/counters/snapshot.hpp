#pragma once

#include "counters/ledger.hpp"
#include "counters/pacing.hpp"

namespace pmad {

// A port's counters at one moment: all that a packet thread knows of them.
struct Snapshot {
  uint64_t sample_number = 0;  // 0 until the first sample was tried
  SampleTiming timing;
  CounterSet known;
  Counts totals{};
  std::array<Counts, 2> since_clear{};  // by CounterAttribute

  static Snapshot of(const Ledger& ledger, uint64_t sample_number, const SampleTiming& timing) {
    return {.sample_number = sample_number,
            .timing = timing,
            .known = ledger.known(),
            .totals = ledger.totals(),
            .since_clear = {ledger.since_clear(kBasic), ledger.since_clear(kExtended)}};
  }
};

}  // namespace pmad
