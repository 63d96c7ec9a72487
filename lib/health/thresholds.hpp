// The threshold file of ibqueryerrors: on each line a counter's name, "=", and a number in C notation.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "counters/judged.hpp"

namespace pmad {

inline constexpr size_t kMaxThresholdFileSize = size_t{64} * 1024;

// By counter name. A count is a fault when it is strictly above its threshold.
using Thresholds = std::map<std::string, uint64_t, std::less<>>;

struct ThresholdFile {
  Thresholds thresholds;
  std::vector<std::string> warnings;  // one for each name that is passed over, as ibqueryerrors does
};

// Throws with file and line.
ThresholdFile parse_thresholds(std::string_view text, const std::string& file_name);

}  // namespace pmad
