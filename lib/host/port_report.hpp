// What the daemon says about a port, in status and in metrics.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "client/probe.hpp"
#include "counters/ledger.hpp"
#include "counters/port_status.hpp"
#include "pma/redirect.hpp"
#include "pma/tallies.hpp"

namespace pmad {

struct CounterReport {
  std::string source;  // the folder that is read; empty if there is none
  std::optional<Time> sampled_at;
  NoCounters no_counters = NoCounters::not_sampled;
  CounterSet known;
  CounterSet saturated;
  CounterSet unreadable;  // known, but at their last good value
  Counts totals{};
  uint64_t totals_id = 0;
  std::optional<Time> driver_read_at;
  DriverCounts driver_counters;  // totals
  DriverCounts driver_gauges;
  std::string state_error;

  Readings known_totals() const {
    Readings readings;
    for (const auto& counter : kCounters) {
      if (known[counter.id]) readings[counter.id] = totals[counter.id];
    }
    return readings;
  }
};

struct TakeOverReport {
  enum class State : uint8_t { off, changing, held, not_needed, failed };
  static constexpr std::array<std::string_view, 5> kStateNames{"off", "changing", "held", "not_needed",
                                                               "failed"};

  State state = State::off;
  std::string problem;  // why it failed

  bool operator==(const TakeOverReport&) const = default;
};

struct AgentReport {
  bool serving = false;
  std::string state = "unknown";
  Lid lid{};
  uint8_t lmc = 0;
  Gid gid;
  std::vector<PartitionQp> partitions;
  ProbeResult finding{.why_unknown = "pmad is not serving the port"};
  std::string obstacle;  // why the port is not served, or not fully
  TakeOverReport take_over;
};

struct PortReport {
  std::string device;
  uint8_t port = 0;
  Guid guid{};
  bool is_roce = false;
  std::string_view phase;  // its state in the supervisor
  AgentReport agent;
  CounterReport counters;
  std::map<uint8_t, CounterReport> external_ports;  // of a switch
  std::array<uint64_t, kIngressNames.size()> requests{};
  std::array<uint64_t, kDropNames.size()> drops{};
  uint64_t sets = 0;
  uint64_t qp_recoveries = 0;
  uint64_t thread_failures = 0;
};

struct DaemonReport {
  std::vector<PortReport> ports;
  // Each is empty when all is well.
  std::string metrics_error;
  std::string config_error;  // the file is bad, and the last good configuration is in use
  std::string scan_error;
  std::string metrics_file;
  std::string memory_error;  // why earlier boots are forgotten, or this one will be
};

}  // namespace pmad
