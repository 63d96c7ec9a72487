#pragma once

#include <cstdint>

#include "base/time.hpp"

namespace pmad {

struct SamplerSettings {
  Duration max_age{};
  Duration idle_period{};
  bool watched = false;  // a port that is not is left alone until a sibling is asked about it
  bool clear_saturated = false;
  bool exports_driver_counters = false;
  bool keep_files_open = false;  // faster, for a descriptor each
  uint64_t reloads = 0;          // each one gives refused counters another try

  bool operator==(const SamplerSettings&) const = default;
};

}  // namespace pmad
