// The subcommands that read the fabric's record. Each returns the exit status, or throws what went wrong.
#pragma once

#include "commands.hpp"

namespace pmad {

struct RecordFlags {
  std::string file;  // empty for the default
  std::optional<std::string> since;
  std::optional<std::string> until;
  std::optional<std::string> at;
  std::optional<std::string> hosts;
  std::optional<std::string> job;
  std::optional<std::string> node;
  std::optional<std::string> other_node;
  std::optional<uint8_t> port;
  bool all = false;
};

int explain_command(const Options& options, const RecordFlags& flags);
int route_command(const Options& options, const RecordFlags& flags);
int forget_cable_command(const Options& options, const RecordFlags& flags);

}  // namespace pmad
