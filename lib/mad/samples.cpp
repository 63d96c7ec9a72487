#include "mad/samples.hpp"

#include <algorithm>

namespace pmad {
namespace {

constexpr Field kTick = in_data(16, 8);
constexpr Field kCounterWidth = in_data(29, 3);
constexpr Field kCounterMask0 = in_data(34, 3);
constexpr Field kCounterMask10 = in_data(65, 3);
constexpr Field kControlStatus = in_data(94, 2);
constexpr Field kSampleStart = in_data(224, 32);
constexpr Field kSampleInterval = in_data(256, 32);
constexpr Field kControlTag = in_data(288, 16);
constexpr Field kCounterSelect0 = in_data(304, 16);
constexpr uint8_t kWidthOf32Bits = 4;

constexpr Field kResultTag = in_data(0, 16);
constexpr Field kResultStatus = in_data(30, 2);
constexpr Field kCounter0 = in_data(32, 32);
constexpr Field kExtendedWidth = in_data(32, 2);
constexpr Field kExtendedCounter0 = in_data(64, 64);
constexpr uint8_t kWidthOf64Bits = 2;

}  // namespace

SampleOrder decode_sample_order(const Mad& mad) {
  SampleOrder order{.start = get<uint32_t>(mad, kSampleStart),
                    .interval = get<uint32_t>(mad, kSampleInterval),
                    .tag = get<uint16_t>(mad, kControlTag)};
  for (size_t slot = 0; slot < kSampleSlots; ++slot) {
    order.selectors[slot] = get<uint16_t>(mad, kCounterSelect0.nth(slot));
  }
  return order;
}

void encode_samples_control(const SampleOrder& order, SampleStatus status, uint8_t tick, Mad& mad) {
  put(mad, kTick, tick);
  put(mad, kCounterWidth, kWidthOf32Bits);
  put(mad, kControlStatus, status);
  put(mad, kSampleStart, order.start);
  put(mad, kSampleInterval, order.interval);
  put(mad, kControlTag, order.tag);
  for (size_t slot = 0; slot < kSampleSlots; ++slot) {
    put(mad, slot < 10 ? kCounterMask0.nth(slot) : kCounterMask10.nth(slot - 10), 1);
    put(mad, kCounterSelect0.nth(slot), order.selectors[slot]);
  }
}

void encode_samples_result(uint16_t tag, SampleStatus status, const SampleCounts& counts, bool extended,
                           Mad& mad) {
  put(mad, kResultTag, tag);
  put(mad, kResultStatus, status);
  if (extended) put(mad, kExtendedWidth, kWidthOf64Bits);
  const Field first = extended ? kExtendedCounter0 : kCounter0;
  for (size_t slot = 0; slot < kSampleSlots; ++slot) {
    put(mad, first.nth(slot), std::min(counts[slot], first.max()));
  }
}

}  // namespace pmad
