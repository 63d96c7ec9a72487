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

// No count is above this threshold, so the counter is not judged.
inline constexpr uint64_t kSuppressed = UINT64_MAX;

void suppress(CounterSet counters, Thresholds& thresholds);
// Uncorrectable FEC blocks take the threshold of SymbolErrorCounter.
std::optional<uint64_t> threshold_for(std::string_view counter, const Thresholds& thresholds);

struct ThresholdFile {
  Thresholds thresholds;
  std::vector<std::string> warnings;  // one for each name that is passed over, as ibqueryerrors does
};

// Throws with file and line.
ThresholdFile parse_thresholds(std::string_view text, const std::string& file_name);

}  // namespace pmad
