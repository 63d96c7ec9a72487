// A RoCE port's history, whose interface is read with every sample unless a test says otherwise.
#pragma once

#include "unit/health/watched_port.hpp"

namespace pmad {

struct RocePort : WatchedPort {
  EthernetReading interface{.setup = {{"9000", "3", "none", "", "3", "DSCP", "RS"}},
                            .gid_indexes = {{"v2 192.0.2.1 eth0", 3}}};

  RocePort() : WatchedPort({LinkState::active, LinkRate{4, Speed::edr}}) {
    for (const char* name : {"RcvPauses[3]", "XmitPauses[3]", "RcvPauseMicroseconds[3]",
                             "XmitPauseMicroseconds[3]", "PauseStorms", "PauseStormWarnings",
                             "LosslessDiscards[3]", "CorrectedFECBits", "UncorrectableFECBlocks"})
      interface.counts[name] = 1'000'000;
    seen.totals["PortRcvPkts"] = 1000;
    history.observe_adapter({.pcie = {{{16, 32}, PcieLink{16, 32}}}, .firmware = "28.39.1002"}, now.time);
    read(0s);
  }

  std::vector<std::string> read(Millis after = 5s) {
    seen.ethernet = interface;
    std::vector<std::string> events = sample(after);
    seen.ethernet.reset();
    return events;
  }

  // With a reading at the end of each minute, as a daemon that nobody asks takes them.
  void count_each_minute(Millis span, const std::map<std::string, uint64_t>& more = {}) {
    for (; span > 0s; span -= 1min) {
      idle(55s);
      for (const auto& [name, count] : more) interface.counts[name] += count;
      read();
    }
  }

  HostPort as_rail(const std::string& device, const std::string& model = "ConnectX-7") const {
    return {.label = {.device = device, .number = 1, .is_roce = true, .model = model},
            .history = history,
            .is_fresh = true};
  }
};

}  // namespace pmad
