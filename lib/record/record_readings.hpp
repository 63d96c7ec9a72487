// A port's last reading in a record, from which the next recorder goes on counting.
#pragma once

#include <string>

#include "model/port_counting.hpp"

namespace pmad {

struct SavedReading {
  PortCounting counted;  // without rises, which have a table of their own
  Guid port_guid{};
  bool is_current = false;          // the port has been read in every round since, with the same errors
  bool waiting_is_current = false;  // and with the same PortXmitWait
  WallTime phy_read_at;

  static SavedReading of(const PortCounting& counted, const Port& port, bool waiting_is_current, Instant now);
  // Traffic only has to show a restart, so it is saved when it has fallen or doubled, and not in every round.
  bool is_outdated_by(const PortCounting& now, const Port& port, bool follows_waiting) const;

  std::string encode() const;
  // Throws SqliteError.
  static SavedReading decode(const std::string& text);
};

}  // namespace pmad
