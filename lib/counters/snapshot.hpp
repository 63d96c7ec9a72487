#pragma once

#include "counters/ledger.hpp"
#include "counters/pacing.hpp"
#include "counters/port_status.hpp"

namespace pmad {

// A port's counters at one moment: all that a packet thread knows of them. Copying it allocates nothing.
struct Snapshot {
  uint64_t sample_number = 0;  // 0 until the first sample was tried
  SampleTiming timing;
  CounterSet known;
  bool has_counters = false;  // at least one could be read
  Counts totals{};
  std::array<Counts, 2> since_clear{};  // by CounterAttribute
  Mad status{};                         // PmadPortStatus, with a zero header

  static Snapshot of(const Ledger& ledger, uint64_t sample_number, const SampleTiming& timing,
                     const PortStatus& status = {}) {
    Snapshot snapshot{.sample_number = sample_number,
                      .timing = timing,
                      .known = ledger.known(),
                      .has_counters = status.no_counters == NoCounters::has_some,
                      .totals = ledger.totals(),
                      .since_clear = {ledger.since_clear(kBasic), ledger.since_clear(kExtended)}};
    encode(status, snapshot.status);
    return snapshot;
  }
};

}  // namespace pmad
