// What can be swept: an InfiniBand subnet, a list of RoCE hosts, or a saved sweep.
#pragma once

#include <memory>
#include <string>

#include "fabric/fabric_commands.hpp"
#include "subnet/port_counters.hpp"
#include "sweep/sweep.hpp"

namespace pmad {

struct SubnetOptions {
  ReadingOptions reading;
  bool skip_sl = false;
  bool demands_phy = false;
  bool avoids_phy = false;  // no vendor request may be sent
  uint8_t plane = 0;
  bool reads_counters = true;  // without them, the local port need not be active
};

// The subnet, unless the options name a saved sweep.
std::unique_ptr<Source> open_source(const RoundOptions& options, SubnetOptions subnet, Instant now);
std::unique_ptr<Source> open_host_list(const SendOptions& options, const std::string& file,
                                       ReadingOptions reading);

// For the cable of a local InfiniBand port that is not active. `source` is null for any other local port.
struct InactivePort {
  std::unique_ptr<Source> source;
  Guid guid{};
};
InactivePort open_inactive_port(const SendOptions& options, uint8_t plane);

// With the site's name map and thresholds.
SweepSettings settings_from(const RoundOptions& options);

// How to ask a pmad for its host's verdict on --window. Empty unless --check goes through pmad.
AskForVerdict verdict_question(const SweepOptions& options, const Thresholds& thresholds);

}  // namespace pmad
