// Random histories of a port, through the real responder, ledger and state format, against a simple model.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "counters/state_format.hpp"
#include "unit/responder_rig.hpp"

namespace pmad {
namespace {

// It knows what really happened, and never looks at a reading.
struct Model {
  Counts hardware{};
  std::array<Counts, 2> since_clear{};

  void count(Counter counter, uint64_t amount) {
    hardware[counter] += amount;
    for (Counts& attribute : since_clear) attribute[counter] += amount;
  }
};

class Script {
 public:
  Script() { restart(); }

  void count() { model_.count(static_cast<Counter>(*rc::gen::inRange<int>(0, kCounterCount)), amount()); }

  // A reset shows only as a lower reading, so a sample stands on each side of it.
  void reset_hardware(bool while_stopped) {
    sample();
    const CounterSet reset = *rc::gen::arbitrary<uint32_t>();
    for (const auto& counter : kCounters) {
      uint64_t& value = model_.hardware[counter.id];
      if (!reset[counter.id] || value == 0) continue;
      model_.count(counter.id, *rc::gen::inRange<uint64_t>(
                                   0, std::min<uint64_t>(std::exchange(value, 0), 1'000'000'000)));
    }
    while_stopped ? restart() : sample();
    rig_->now += kFallMustLast;
    sample();
  }

  // Some counters read low for a moment, and have not been reset.
  void misread() {
    sample();
    const CounterSet wrong = *rc::gen::arbitrary<uint32_t>();
    Readings readings;
    for (const auto& counter : kCounters) {
      const uint64_t value = model_.hardware[counter.id];
      readings[counter.id] = wrong[counter.id] ? *rc::gen::inRange<uint64_t>(0, value + 1) : value;
    }
    rig_->sample(1, readings);
    rig_->now += *rc::gen::inRange(0, 1000) * 1ms;
    rig_->sample(1, readings);
    sample();
  }

  void set() {
    const CounterAttribute attribute = *rc::gen::element(kBasic, kExtended);
    const CounterSet selected = *rc::gen::resize(100, rc::gen::arbitrary<uint32_t>());
    sample();
    for (const auto& counter : kCounters) {
      if (selected[counter.id]) model_.since_clear[attribute][counter.id] = 0;
    }
    check(attribute, rig_->read(attribute, 0, Method::set, selected));
  }

  void restart() {
    const Time now = rig_->now;
    const std::string stored = format_state({"boot", Guid{1}, 1}, rig_->ledgers[1], now);
    rig_ = std::make_unique<ResponderRig>();
    rig_->now = now;
    rig_->ledgers[1] = parse_state(stored).ledger;
    sample();
  }

  void get() {
    sample();
    for (const CounterAttribute attribute : kCounterAttributes) check(attribute, rig_->read(attribute));
  }

 private:
  static uint64_t amount() {
    return *rc::gen::inRange<uint64_t>(0, uint64_t{2} << *rc::gen::element(2, 8, 16, 33));
  }

  void sample() {
    Readings readings;
    std::ranges::copy(model_.hardware, readings.begin());
    rig_->sample(1, readings);
  }

  void check(CounterAttribute attribute, const Readings& shown) const {
    for (const auto& counter : kCounters) {
      const Field field = counter.in[attribute].field;
      if (field.exists())
        RC_ASSERT(shown[counter.id] == std::min(model_.since_clear[attribute][counter.id], field.max()));
    }
  }

  Model model_;
  std::unique_ptr<ResponderRig> rig_ = std::make_unique<ResponderRig>();
};

RC_GTEST_PROP(Totals, FollowTheModel, ()) {
  Script history;
  for (int steps = *rc::gen::inRange(0, 300); steps > 0; --steps) {
    switch (*rc::gen::resize(100, rc::gen::inRange(0, 12))) {
      case 0: history.reset_hardware(false); break;
      case 1: history.reset_hardware(true); break;
      case 2: history.set(); break;
      case 3: history.restart(); break;
      case 4: history.get(); break;
      case 5: history.misread(); break;
      default: history.count();
    }
  }
  history.get();
}

}  // namespace
}  // namespace pmad
