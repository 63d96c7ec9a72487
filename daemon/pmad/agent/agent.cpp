#include "agent/agent.hpp"

namespace pmad {
namespace {

std::string effect_of(const Mad& set) {
  for (const CounterAttribute attribute : kCounterAttributes) {
    if (attribute_of(set) != attribute_of(attribute)) continue;
    return fmt::format(", CounterSelect {:#06x}, CounterSelect2 {:#x}", get(set, kCounterSelect),
                       get(set, kCounterSelect2[attribute]));
  }
  return {};
}

}  // namespace

Next Agent::after_rare(Outcome outcome, const Mad& request, const Address& from, Time now) {
  if (outcome == Outcome::must_wait) return Next::wait;
  if (outcome == Outcome::no_sample) {
    tallies_.count(Drop::no_sample);
    return Next::forget;
  }
  tallies_.sets.add(1);
  if (const auto held_back = set_log_limit_.admit(now)) {
    log_->info("Set({}) from {}: PortSelect {}{}{}", describe(attribute_of(request)), to_string(from),
               get(request, kPortSelect), effect_of(request),
               *held_back == 0 ? "" : fmt::format(" ({} earlier Sets were not logged)", *held_back));
  }
  return Next::send;
}

}  // namespace pmad
