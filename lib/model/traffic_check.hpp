// Both ends of a link count the same traffic, so one end shows whether the other's counters were reset.
#pragma once

#include <cstdint>
#include <optional>

#include "model/port.hpp"

namespace pmad {

// What the far end had counted in the round of a port's reading.
struct FarCounts {
  uint64_t words_sent = 0;
  uint64_t link_downs = 0;

  // Empty unless it was read, and gives both.
  static std::optional<FarCounts> of(const Port* far);
};

enum class Traffic : uint8_t { went_on, began_again, cannot_tell };

// Compares the port with its reading `before`. Its counters are taken to have continued, unless its link was
// seen down since then or the far end may have counted a link-down.
Traffic check_traffic(const PortReading& before, const std::optional<FarCounts>& far_before, const Port& port,
                      const Port* far, bool was_away);

}  // namespace pmad
