// The subcommands about one port's counters.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "commands.hpp"

namespace pmad {

// For a subcommand that talks to one agent.
struct AgentTargetOptions : TargetOptions {
  AgentChoice agent = AgentChoice::prefer_pmad;
  bool json = false;
};

struct QueryOptions : AgentTargetOptions {
  bool totals = false;
  bool driver = false;
  std::vector<PortPattern> target_devices;
};
int query_command(const QueryOptions& options);

struct WatchOptions : QueryOptions, RepeatOptions {};
int watch_command(const WatchOptions& options);

struct ResetOptions : AgentTargetOptions {
  bool both_agents = false;
  bool all_ports = false;
  bool clear_errors = false;
  bool follow = false;
};
int reset_command(const ResetOptions& options);

struct BenchOptions : AgentTargetOptions {
  uint32_t window = 1;
  std::optional<double> duration_s;
  std::optional<uint64_t> count;
};
int bench_command(const BenchOptions& options);

}  // namespace pmad
