// check, events and forget.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "commands.hpp"
#include "host/host_verdict.hpp"

namespace pmad {

// As typed. `check` reports a mistake in these as it reports any other unknown.
struct InquiryOptions : SocketOptions, TargetOptions {
  std::vector<std::string> ports;
  std::optional<std::string> since;
  std::optional<std::string> until;
  std::vector<PortPattern> target_devices;
  bool whole_host = false;
  bool json = false;
};

struct CheckOptions : InquiryOptions {
  std::optional<std::string> expect_rate;
  std::optional<std::string> threshold_file;
  CounterSet suppressed;
  bool verbose = false;
  bool nagios = false;
  bool unknown_fails = false;
};

struct EventsOptions : InquiryOptions {
  bool follow = false;
};

// These throw what is wrong with the options.
Inquiry inquiry_from(const InquiryOptions& options);
Limits limits_from(const CheckOptions& options);

// The present state and rate, from sysfs and the daemon's configuration.
Verdict verdict_without_daemon(const std::string& socket, Inquiry inquiry);

int check_command(const CheckOptions& options);
int events_command(const EventsOptions& options);
int forget_command(const InquiryOptions& options);

}  // namespace pmad
