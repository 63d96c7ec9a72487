#include "sampling/claimed_hardware.hpp"

#include <algorithm>

#include "sampling/hardware_clear.hpp"

namespace pmad {

CounterSet to_reset_at_hand_back(const Ledger& ledger) {
  const CounterSet traffic = kTrafficGroup | kCastGroup;
  const CounterSet in_basic = ledger.differs_from_source(kBasic);
  CounterSet counters;
  if ((in_basic & kClearedInHardware).any()) counters |= kClearedInHardware;
  if (((in_basic & kTrafficGroup) | (ledger.differs_from_source(kExtended) & traffic)).any())
    counters |= traffic;
  return counters;
}

std::vector<Mad> reset_requests(CounterSet counters, uint8_t port, Capabilities driver_offers) {
  std::vector<Mad> requests;
  if (counters.any()) requests.push_back(counters_request(Method::set, kBasic, port, counters));
  if (const CounterSet traffic = counters & ~kClearedInHardware;
      traffic.any() && driver_offers.has_extended())
    requests.push_back(counters_request(Method::set, kExtended, port, traffic));
  return requests;
}

void ClaimedHardware::prepare_hand_back(const Ledger& ledger) {
  const Held held = held_.load();
  const auto claim = held.claim.lock();
  if (!claim || !held.driver_offers) return;
  const CounterSet counters = ledger.contents().has_manager ? to_reset_at_hand_back(ledger) : CounterSet{};
  if (held.prepared == counters) return;
  claim->send_at_release(reset_requests(counters, port_, *held.driver_offers));
  held_.with([&](Held& current) {
    if (current.claim.lock() == claim) current.prepared = counters;
  });
}

bool ClaimedHardware::has_narrow_traffic() const {
  const Held held = held_.load();
  return !held.claim.expired() && held.driver_offers && !held.driver_offers->has_extended();
}

bool ClaimedHardware::reset_traffic_if_filling(const Sample& sample) const {
  const auto is_filling = [&](const CounterInfo& counter) {
    return kTrafficGroup[counter.id] && !sample.wide[counter.id] &&
           sample.readings[counter.id].value_or(0) > UINT32_MAX / 2;
  };
  const auto held = claim();
  if (!held || !has_narrow_traffic() || std::ranges::none_of(kCounters, is_filling)) return false;
  const auto reply = held->ask_driver(counters_request(Method::set, kBasic, port_, kTrafficGroup));
  return reply && status_of(*reply) == Status::ok;
}

}  // namespace pmad
