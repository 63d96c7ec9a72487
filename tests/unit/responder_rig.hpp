// A responder with ledgers that a test feeds, on a clock that it moves.
#pragma once

#include <map>

#include "pma/responder.hpp"

namespace pmad {

inline Readings all_at(uint64_t value) {
  Readings readings;
  readings.fill(value);
  return readings;
}

class ResponderRig : public CounterFeed {
 public:
  explicit ResponderRig(const AgentLayout& layout = {1, {1, 2}}) : responder(layout, *this) {
    responder.set_inquiry_slots(&inquiries);
  }

  void want_sample(uint8_t /*port*/, uint64_t /*sample_number*/) override { ++samples_wanted; }
  ClearTicket clear(uint8_t port, CounterAttribute attribute, CounterSet counters) override {
    ledgers[port].clear(attribute, counters);
    return ++clears + managers_noted;
  }
  ClearTicket note_manager(uint8_t port) override {
    ledgers[port].note_manager();
    return clears + ++managers_noted;
  }

  void sample(uint8_t port, const Readings& readings, Duration takes = 1ms) {
    now += takes;
    ledgers[port].absorb({.at = now, .readings = readings});
    readable_[port] = present_in(readings).any();
    latest_[port] = {latest_[port].first + 1, time_sample(now - takes, now, 100ms)};
    show(port);
  }

  void finish_clears() {
    for (const auto& [port, latest] : latest_) show(port);
    responder.note_cleared(clears + managers_noted);
  }

  Outcome offer(const Mad& request) {
    progress = {.arrived = now};
    return offer_again(request);
  }
  Outcome offer_again(const Mad& request) { return responder.respond(request, progress, now, reply); }

  // The reply, once any clear has been carried out.
  const Mad& ask(const Mad& request) {
    if (offer(request) == Outcome::must_wait) {
      finish_clears();
      offer_again(request);
    }
    return reply;
  }

  Readings read(CounterAttribute attribute, uint8_t port = 0, Method method = Method::get,
                CounterSet selection = {}) {
    Readings readings;
    const Mad answer = ask(counters_request(method, attribute, port, selection));
    for (const auto& counter : kCounters) {
      if (const Field field = counter.in[attribute].field; field.exists())
        readings[counter.id] = get(answer, field);
    }
    return readings;
  }

  Time now = Time{} + 1h;
  std::map<uint8_t, Ledger> ledgers;
  InquirySlots inquiries{[] {}};
  Responder responder;
  Progress progress;
  Mad reply{};
  int samples_wanted = 0;
  ClearTicket clears = 0;
  ClearTicket managers_noted = 0;

 private:
  void show(uint8_t port) {
    responder.adopt(
        port, Snapshot::of(ledgers[port], latest_[port].first, latest_[port].second,
                           {.port = port,
                            .no_counters = readable_[port] ? NoCounters::has_some : NoCounters::unreadable,
                            .absent = ~ledgers[port].known()}));
  }

  std::map<uint8_t, std::pair<uint64_t, SampleTiming>> latest_;
  std::map<uint8_t, bool> readable_;
};

}  // namespace pmad
