// The subcommands that read a fabric, live or from a saved sweep.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "commands.hpp"
#include "judge/finding.hpp"

namespace pmad {

enum class OutputFormat : uint8_t { text, json, csv, prometheus, html };

// For a subcommand that takes a round of a sweep.
struct RoundOptions : SendOptions {
  std::string from;  // a saved sweep, in place of the fabric
  std::string threshold_file;
  std::string vs_key_file;
  OutputFormat format = OutputFormat::text;
};

struct SweepOptions : RoundOptions, RepeatOptions {
  std::string hosts;
  std::optional<AgentChoice> agent;
  std::string topology_cache;
  bool skip_sl = false;
  bool no_fec = false;
  bool phy = false;
  bool no_phy = false;

  std::string since;
  std::string plan;
  CounterSet suppressed;
  bool check = false;
  std::string verdict_window;

  bool all = false;
  std::string output;
  std::string subnet;
  std::string save;
  bool anonymize = false;
  std::string record;
  std::optional<uint32_t> record_days;
  std::optional<uint32_t> record_megabytes;
  bool clear_errors = false;

  bool goes_through_pmad() const { return agent ? agent == AgentChoice::pmad : !hosts.empty() || qp; }
};
int sweep_command(const SweepOptions& options);

struct AuditOptions : RoundOptions {
  bool all = false;
  std::string output;
  std::string subnet;
};
int audit_command(const AuditOptions& options);

struct RouteOptions : RoundOptions {
  std::string a;
  std::string b;
  std::vector<std::string> records;
  std::optional<std::string> at;
};
int route_command(const RouteOptions& options);

struct CableOptions : RoundOptions {
  std::string target;  // empty for the local port
  std::optional<uint8_t> port;
  std::optional<double> interval_s;
  std::optional<uint8_t> plane;
};
int cable_command(const CableOptions& options);

inline int exit_status_of(Severity status) {
  if (status == Severity::fault) return kExitFault;
  return status == Severity::unknown ? kExitPartial : 0;
}

}  // namespace pmad
