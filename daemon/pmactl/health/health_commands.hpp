// check, events and forget.
#pragma once

#include "commands.hpp"
#include "health/host_verdict.hpp"

namespace pmad {

// As typed. `check` reports a mistake in these as it reports any other unknown.
struct HealthFlags {
  std::vector<std::string> ports;
  std::optional<std::string> since;
  std::optional<std::string> until;
  std::optional<std::string> expect_rate;
  std::optional<std::string> threshold_file;
  bool verbose = false;
  bool nagios = false;
  bool unknown_fails = false;
  bool follow = false;
  bool whole_host = false;
};

// Throws what is wrong with the flags.
Inquiry inquiry_from(const Options& options, const HealthFlags& flags);
// The present state and rate, from sysfs and the daemon's configuration.
Verdict verdict_without_daemon(const std::string& socket, Inquiry inquiry);

int check_command(const Options& options, const HealthFlags& flags);
int events_command(const Options& options, const HealthFlags& flags);
int forget_command(const Options& options, const HealthFlags& flags);

}  // namespace pmad
