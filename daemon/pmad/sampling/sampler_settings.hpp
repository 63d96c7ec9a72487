#pragma once

#include <cstdint>

#include "base/time.hpp"

namespace pmad {

struct SamplerSettings {
  Duration max_age{};
  Duration idle_period{};
  bool watched = false;  // if false, the port is sampled only on request
  bool clear_saturated = false;
  bool exports_driver_counters = false;
  bool keep_files_open = false;  // faster, for a descriptor each
  uint64_t reloads = 0;          // each one gives refused counters another try

  bool operator==(const SamplerSettings&) const = default;
};

}  // namespace pmad
