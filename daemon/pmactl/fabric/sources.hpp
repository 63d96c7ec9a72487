// What can be swept: an InfiniBand subnet, a list of RoCE hosts, or a saved sweep.
#pragma once

#include <memory>
#include <string>

#include "fabric/fabric_commands.hpp"
#include "host/host_verdict.hpp"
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
// Without --check or --record, the hosts are asked only how they are set up.
std::unique_ptr<Source> open_host_list(const SweepOptions& options, ReadingOptions reading, Inquiry inquiry);

// The cable of a local port, which is read without a sweep. `source` is null if the port is of another kind.
struct LocalCable {
  std::unique_ptr<Source> source;
  std::string name;  // by which its snapshots know the port
};
// Of an InfiniBand port that is not active.
LocalCable open_inactive_port(const SendOptions& options, uint8_t plane);
// Of the RoCE port that has the interface `target`, or without that, of the options' port.
LocalCable open_roce_cable(const SendOptions& options, const std::string& target);

// With the site's name map and thresholds.
SweepSettings settings_from(const RoundOptions& options);

// What a sweep asks each pmad: the window of --window, and the thresholds that the flags give.
Inquiry inquiry_of(const SweepOptions& options, const Thresholds& thresholds);
Task<std::optional<HostAnswer>> ask_host(RemoteAgent& agent, Inquiry inquiry);

}  // namespace pmad
