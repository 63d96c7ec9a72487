// What changed between two readings of a port, in human units.
#pragma once

#include <string>

#include "counters/port_reading.hpp"

namespace pmad {

// "1.50 G", or "12 " below a thousand: the unit comes next.
std::string with_si_prefix(double value);

// The sum of the error counters. PortXmitWait is congestion, not an error.
uint64_t error_count(const Readings& readings);
// "SymbolErrorCounter +3, LinkDownedCounter +1", with `sign` before each number.
std::string error_list(const Readings& readings, std::string_view sign);

// Makes `after` remember the counters that have just gone down, so that their return is not taken for counts.
void note_falls(const PortReading& before, PortReading& after);

struct Change {
  Readings counted;
  Duration elapsed{};

  // A counter that went down was reset, and has counted its new value since, unless the link could not have
  // carried that. What cannot be known is absent.
  static Change between(const PortReading& before, const PortReading& after);

  std::optional<double> per_second(Counter counter) const;
  // "1.50 Gb/s" for data, "12.0 kpkt/s" for packets, "3 /s" otherwise, and "-" if it is absent.
  std::string rate_text(Counter counter) const;
};

}  // namespace pmad
