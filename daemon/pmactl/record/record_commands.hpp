// The subcommands that need the fabric's record.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "fabric/fabric_commands.hpp"

namespace pmad {

struct RecordOptions {
  std::vector<std::string> records;  // none for the default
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
  std::string output;
  bool wait = false;
  bool all = false;
  OutputFormat format = OutputFormat::text;
};
int explain_command(const ExplainOptions& options);

struct FaultsOptions : RecordOptions {
  bool all = false;
  bool drain = false;
  std::string output;
  OutputFormat format = OutputFormat::text;
};
int faults_command(const FaultsOptions& options);

struct CommentOptions : RecordOptions {
  std::vector<std::string> nodes;  // of a downtime
  std::optional<std::string> since;
  std::optional<std::string> until;
  std::optional<std::string> text;
  std::optional<std::string> author;
  bool rate_is_right = false;
};
int ack_command(const CommentOptions& options);
int downtime_command(const CommentOptions& options);
int resolve_command(const CommentOptions& options);

struct CommentsOptions {
  std::vector<std::string> records;
  std::optional<std::string> to_expire;
  std::optional<std::string> to_delete;
  std::optional<std::string> author;
  bool all = false;
  bool json = false;
};
int comments_command(const CommentsOptions& options);

}  // namespace pmad
