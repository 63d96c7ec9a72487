#include "counters/attributes.hpp"

#include <algorithm>

namespace pmad {

Capabilities capabilities_for(CounterSet available) {
  Capabilities result;
  if (available[kXmitWait]) result.mask |= Capabilities::kXmitWait;
  if (available[kQp1Dropped]) result.mask |= Capabilities::kQp1Dropped;
  // ibqueryerrors crashes on 64-bit error counters that come without either width bit.
  if ((available & kTrafficGroup).none()) return result;
  const bool has_cast = (available & kCastGroup) == kCastGroup;
  result.mask |= has_cast ? Capabilities::kExtendedWidth : Capabilities::kExtendedWidthNoCast;
  if ((available & (kErrorGroup | kCongestionGroup)).any()) result.mask2 = Capabilities::kExtendedErrors;
  return result;
}

CounterSet announced_in(CounterAttribute attribute, Capabilities capabilities) {
  CounterSet errors = kErrorGroup;
  errors[kXmitWait] = capabilities.has(Capabilities::kXmitWait);
  errors[kQp1Dropped] = capabilities.has(Capabilities::kQp1Dropped);
  if (attribute == kBasic) return errors | kTrafficGroup;

  CounterSet announced;
  if (capabilities.has_extended()) announced |= kTrafficGroup;
  if (capabilities.has(Capabilities::kExtendedWidth)) announced |= kCastGroup;
  if (capabilities.has_extended_errors()) announced |= errors;
  return announced;
}

void encode_counters(CounterAttribute attribute, const Counts& counts, Mad& mad) {
  for (const auto& counter : kCounters) {
    const Field field = counter.in[attribute].field;
    if (field.exists()) put(mad, field, std::min(counts[counter.id], field.max()));
  }
}

CounterSet decode_selection(CounterAttribute attribute, const Mad& mad) {
  const uint64_t bits = get(mad, kCounterSelect) | (get(mad, kCounterSelect2[attribute]) << 16);
  CounterSet selection;
  for (const auto& counter : kCounters) {
    const Placement& place = counter.in[attribute];
    selection[counter.id] = place.field.exists() && ((bits >> place.select_bit) & 1) != 0;
  }
  return selection;
}

Mad counters_request(Method method, CounterAttribute attribute, uint8_t port, CounterSet selection) {
  uint64_t bits = 0;
  for (const auto& counter : kCounters) {
    const Placement& place = counter.in[attribute];
    if (place.field.exists() && selection[counter.id]) bits |= uint64_t{1} << place.select_bit;
  }
  Mad mad = make_request(method, attribute_of(attribute));
  put(mad, kPortSelect, port);
  put(mad, kCounterSelect, bits);
  put(mad, kCounterSelect2[attribute], bits >> 16);
  return mad;
}

}  // namespace pmad
