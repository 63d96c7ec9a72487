// What an operator can set. The defaults stand here; config/pmad.toml and pmad.toml(5) describe them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "history/port_pattern.hpp"
#include "judge/thresholds.hpp"
#include "rdma/inventory.hpp"

namespace pmad {

struct Settings {
  // For the daemon as a whole.
  std::vector<PortPattern> ports;  // empty: the InfiniBand ports of physical functions
  std::vector<PortPattern> exclude;
  std::string log_level = "info";
  std::string metrics_file;
  std::string counters_dir;
  uint32_t history_days = 90;
  uint32_t expect_rails = 0;

  // These can differ from port to port.
  bool redirect = true;
  bool extra_attributes = true;
  uint32_t resp_time_value = 18;
  std::optional<std::vector<PKey>> partitions;  // unset: all
  uint32_t busy_poll_us = 1000;
  std::vector<uint32_t> cpu_affinity;  // empty: any
  uint32_t receive_depth = 512;
  uint32_t max_age_ms = 100;
  uint32_t sample_period_ms = 5000;
  bool clear_saturated = false;
  bool take_over = false;
  uint32_t expect_rate = 0;  // in Gb/s; 0: any
  Thresholds thresholds;

  bool operator==(const Settings&) const = default;
};

// A [port."..."] table: the keys that it names, and their values.
struct PortSection {
  PortPattern pattern;
  std::vector<std::string_view> keys;
  Settings values;
};

struct Config {
  Settings top;
  std::vector<PortSection> sections;  // in file order; later ones win

  Settings for_port(const PortInfo& port) const;
  bool serves(const DeviceInfo& device, const PortInfo& port) const;
  // Whether it has a history and a verdict. That opens nothing to the network.
  bool watches(const DeviceInfo& device, const PortInfo& port) const;
  // In `ports`, or by a table of its own.
  bool names(const PortInfo& port) const;
};

}  // namespace pmad
