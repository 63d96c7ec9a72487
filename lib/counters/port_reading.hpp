// A port's counters at one moment, as a client has them. A sweep holds tens of thousands.
#pragma once

#include <forward_list>

#include "base/time.hpp"
#include "counters/table.hpp"

namespace pmad {

struct PortReading {
  // A counter that went down, and may yet come back.
  struct Fall {
    Counter counter{};
    uint64_t from = 0;
    Time at;
  };

  Counts values{};
  CounterSet present;    // absent is not zero
  CounterSet saturated;  // at its maximum, so it counts no more
  Time read_at;
  // See note_falls(). It is nearly always empty, and then takes a third of a vector's room.
  std::forward_list<Fall> falls;

  std::optional<uint64_t> operator[](Counter counter) const {
    return present[counter] ? std::optional(values[counter]) : std::nullopt;
  }

  void set(Counter counter, uint64_t value, uint64_t maximum = UINT64_MAX) {
    values[counter] = value;
    present[counter] = true;
    saturated[counter] = value == maximum;
  }

  Readings readings() const {
    Readings all;
    for (const auto& counter : kCounters) all[counter.id] = (*this)[counter.id];
    return all;
  }
};

}  // namespace pmad
