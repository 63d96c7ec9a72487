#include "agent/agent.hpp"

namespace pmad {

Next Agent::after_rare(Outcome outcome, const Mad& request, const Address& from) {
  if (outcome == Outcome::must_wait) return Next::wait;
  if (outcome == Outcome::no_sample) {
    tallies_.count(Drop::no_sample);
    return Next::forget;
  }
  tallies_.sets.add(1);
  if (watch_ != nullptr) watch_->note_set(request, from);
  return Next::send;
}

}  // namespace pmad
