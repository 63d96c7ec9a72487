// A port's last reading in a record, from which the next recorder goes on counting.
#pragma once

#include "history/fabric_history.hpp"

namespace pmad {

struct SavedReading {
  PortHistory history;  // without rises and restarts, which have tables of their own
  Guid port_guid{};
  bool is_current = false;          // the port has been read in every round since, with the same errors
  bool waiting_is_current = false;  // and with the same PortXmitWait

  static SavedReading of(const PortHistory& history, const FabricPort& port, bool waiting_is_current);
  // Traffic only has to show a restart, so it is saved when it has fallen or doubled, and not in every round.
  bool is_outdated_by(const PortHistory& now, const FabricPort& port, bool follows_waiting) const;

  std::string encode() const;
  // Throws SqliteError.
  static SavedReading decode(const std::string& text);
};

}  // namespace pmad
