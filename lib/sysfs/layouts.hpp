// Which files under a port's folder hold which counter.
#pragma once

#include <string>
#include <vector>

#include "counters/table.hpp"
#include "os/files.hpp"

namespace pmad {

struct CounterFiles {
  Counter counter;
  std::vector<std::string> names;  // their values are added up
  bool in_octets = false;
  bool optional = false;  // its absence is not worth a message
};

struct SourceLayout {
  fs::path folder;  // empty if the port has no counters that we know
  std::vector<CounterFiles> counters;
  CounterSet wide;  // known to be 64 bits
};

// Prefers counters/ to hw_counters/, except on bnxt_re.
SourceLayout find_layout(const fs::path& port_folder);
// Recognises the driver by the names in hw_counters/.
SourceLayout find_driver_layout(const fs::path& port_folder);

// A value in hw_counters/ that goes up and down.
bool is_driver_gauge(std::string_view name);
bool driver_counters_wrap(std::span<const std::string> names);

}  // namespace pmad
