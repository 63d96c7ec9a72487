#pragma once

#include <cstdint>

#include "counters/table.hpp"

namespace pmad {

// Counts up from 1, in the order that clears are carried out.
using ClearTicket = uint64_t;

// What a responder asks of those who keep the counters. No call may block; the results come back
// later, as snapshots.
class CounterFeed {
 public:
  virtual ~CounterFeed() = default;

  // Asks for the port's sample with this number, as early as pacing allows.
  virtual void want_sample(uint8_t port, uint64_t sample_number) = 0;
  virtual ClearTicket clear(uint8_t port, CounterAttribute attribute, CounterSet counters) = 0;
  // Stores that a PerfMgr reads the port. The ticket is one of the same series.
  virtual ClearTicket note_manager(uint8_t port) = 0;
};

}  // namespace pmad
