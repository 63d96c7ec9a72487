// A cable's recorded past, followed by its serial number.
#pragma once

#include "health/cable_history.hpp"

namespace pmad {

// The times in which the physical layer of one end had a fault, as far as they overlap the period.
std::vector<Incident> physical_incidents(const RecordedPort& port, Side side, Period period,
                                         WallTime record_end);

struct CableNews {
  enum class Kind : uint8_t { replaced, moved, rising };
  static constexpr auto kKindNames = std::to_array<std::string_view>({"replaced", "moved", "rising"});

  Kind kind{};
  Period when;
  PortKey port;
  std::string serial;
  std::string old_serial;  // that it replaced

  PortKey old_port;  // that it moved from
  std::string old_node;
  size_t old_faults = 0;  // there, in the 30 days before

  double old_raw_ber = 0;  // that it has risen from
  double raw_ber = 0;
};

// Cables that came to these ports in the window, and those whose raw error rate rose in the week before its
// end.
std::vector<CableNews> cable_news(RecordedFabric& fabric, const std::vector<PortKey>& ports, Period window,
                                  const Thresholds& thresholds);

}  // namespace pmad
