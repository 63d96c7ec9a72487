#include "agent/agent.hpp"

namespace pmad {

Next Agent::ask_driver(const Mad& request, const Address& from, Progress& progress, Time now, Mad& reply) {
  const Relay::Step step = relay_.ask(request, progress, now, reply);
  if (step == Relay::Step::replied && method_of(request) == Method::set && status_of(reply) == Status::ok)
    return after_rare(Outcome::applied, request, from);
  if (step != Relay::Step::overloaded) return step == Relay::Step::replied ? Next::send : Next::wait;
  tallies_.count(Drop::overloaded);
  return Next::forget;
}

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
