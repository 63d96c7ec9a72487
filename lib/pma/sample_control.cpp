#include "pma/sample_control.hpp"

#include <algorithm>
#include <optional>

namespace pmad {
namespace {

constexpr uint16_t kUnusedSlot = 0;

std::optional<Counter> counter_for(uint16_t selector) {
  constexpr std::array kSelectable{kXmitData, kRcvData, kXmitPackets, kRcvPackets, kXmitWait};
  if (selector == kUnusedSlot || selector > kSelectable.size()) return std::nullopt;
  return kSelectable[selector - 1];
}

Duration duration_of(uint32_t ticks, double lane_gbaud) {
  const std::chrono::duration<double, std::nano> tick((SampleControl::kTick + 1) * 10 / lane_gbaud);
  return std::chrono::round<Duration>(tick * ticks);
}

}  // namespace

bool SampleControl::can_sample(const SampleOrder& order, CounterSet available) {
  return std::ranges::all_of(order.selectors, [&](uint16_t selector) {
    const auto counter = counter_for(selector);
    return selector == kUnusedSlot || (counter && available[*counter]);
  });
}

void SampleControl::start(const SampleOrder& order, uint8_t port, double lane_gbaud, Time now) {
  if (status_ != SampleStatus::done) return;
  status_ = SampleStatus::starting;
  due_ = now + duration_of(order.start, lane_gbaud);
  port_ = port;
  order_ = order;
  interval_ = duration_of(order.interval, lane_gbaud);
  counts_ = {};
}

void SampleControl::advance(const Snapshot& snapshot) {
  if (status_ == SampleStatus::starting && snapshot.timing.began >= due_) {
    status_ = SampleStatus::running;
    due_ = snapshot.timing.began + interval_;
    totals_at_start_ = snapshot.totals;
  }
  if (status_ == SampleStatus::running && snapshot.timing.began >= due_) {
    status_ = SampleStatus::done;
    due_ = kNever;
    for (size_t slot = 0; slot < kSampleSlots; ++slot) {
      const auto counter = counter_for(order_.selectors[slot]);
      if (counter) counts_[slot] = snapshot.totals[*counter] - totals_at_start_[*counter];
    }
  }
}

}  // namespace pmad
