// PortSamplesControl, PortSamplesResult and PortSamplesResultExtended.
#pragma once

#include <array>

#include "mad/field.hpp"

namespace pmad {

inline constexpr size_t kSampleSlots = 15;

enum class SampleStatus : uint8_t { done = 0, starting = 1, running = 2 };

// The part of PortSamplesControl that a manager sets. Times are in ticks.
struct SampleOrder {
  uint32_t start = 0;
  uint32_t interval = 0;
  uint16_t tag = 0;
  std::array<uint16_t, kSampleSlots> selectors{};
};

using SampleCounts = std::array<uint64_t, kSampleSlots>;

SampleOrder decode_sample_order(const Mad& mad);
void encode_samples_control(const SampleOrder& order, SampleStatus status, uint8_t tick, Mad& mad);
void encode_samples_result(uint16_t tag, SampleStatus status, const SampleCounts& counts, bool extended,
                           Mad& mad);

}  // namespace pmad
