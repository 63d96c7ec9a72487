// The subcommands that need the fabric's record.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "fabric/fabric_commands.hpp"

namespace pmad {

struct RecordOptions {
  std::string record;  // empty for the default
  std::string node_name_map;
  std::optional<std::string> node;
  std::optional<uint8_t> port;
};
int forget_cable_command(const RecordOptions& options);

struct ExplainOptions : RecordOptions {
  std::optional<std::string> hosts;
  std::optional<std::string> job;
  std::optional<std::string> since;
  std::optional<std::string> until;
  std::string threshold_file;
  bool all = false;
  OutputFormat format = OutputFormat::text;
};
int explain_command(const ExplainOptions& options);

}  // namespace pmad
