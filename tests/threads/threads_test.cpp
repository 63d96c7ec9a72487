// The code that threads share. CI runs these under ThreadSanitizer, too.
#include <gtest/gtest.h>

#include <latch>

#include "harness/process.hpp"
#include "os/blocking_pool.hpp"
#include "sampling/device_counters.hpp"

namespace pmad {
namespace {

// Stands for a port's packet thread.
class Asker {
 public:
  Asker(DeviceCounters& counters, uint8_t port)
      : responder_({port, counters.port_numbers()}, counters), snapshots_(counters.exchange(), wakeup_) {
    snapshots_.set_waiting(true);
  }

  uint64_t symbol_errors(Method method, CounterAttribute attribute, uint8_t port) {
    const Mad request = counters_request(method, attribute, port, kAllCounters);
    Mad reply{};
    for (Progress progress{.arrived = Clock::now()};; wakeup_.wait_until(Clock::now() + 10ms)) {
      snapshots_.read_into(responder_);
      const Outcome outcome = responder_.respond(request, progress, Clock::now(), reply);
      if (outcome == Outcome::replied || outcome == Outcome::applied) break;
      if (outcome == Outcome::no_sample) progress = {.arrived = Clock::now()};
    }
    return get(reply, kCounters[kSymbolErrors].in[attribute].field);
  }

 private:
  Wakeup wakeup_;
  Responder responder_;
  SnapshotExchange::Reader snapshots_;
};

TEST(Threads, TwoPortsAskAndClearWhileTheSourceCounts) {
  const lab::TempDir folder;
  const auto count_to = [&](uint64_t value) {
    for (const char* port : {"1", "2"}) {
      for (const char* file : {"symbol_error", "port_xmit_data"}) {
        lab::write_text(folder.path() / "a/ports" / port / "counters" / file, std::to_string(value));
      }
    }
  };
  set_log_level("error");  // most counter files are missing
  count_to(0);
  LedgerStores stores(folder / "state");
  const Wakeup finished;
  DeviceCounters counters({{{"a", 1}, stores.open({{"a", 1}, Guid{1}}, "", false)},
                           {{"a", 2}, stores.open({{"a", 2}, Guid{2}}, "", false)}},
                          folder.path(), finished);
  constexpr uint64_t kLast = 300;
  const auto ask = [&](uint8_t own, uint8_t sibling) {
    counters.sampler(own).configure({.max_age = 1ms, .idle_period = 5ms, .watched = true});
    Asker asker(counters, own);
    asker.symbol_errors(Method::get, kBasic, own);
    for (uint64_t shown = 0; shown < kLast;) {
      asker.symbol_errors(Method::set, kBasic, sibling);
      const uint64_t before = std::exchange(shown, asker.symbol_errors(Method::get, kExtended, sibling));
      ASSERT_GE(shown, before);
    }
    EXPECT_EQ(asker.symbol_errors(Method::set, kBasic, sibling), 0);
  };
  const std::jthread first(ask, 1, 2);
  const std::jthread second(ask, 2, 1);
  for (uint64_t value = 1; value <= kLast; ++value) {
    count_to(value);
    EXPECT_LE(counters.sampler(1).report().totals[kSymbolErrors], value);
  }
}

TEST(Threads, ABlockedLaneHoldsUpNoOtherAndItsQueueIsBounded) {
  std::latch blocked(1);
  std::latch release(1);
  std::latch other_ran(1);
  std::latch queue_ran(2);
  BlockingPool pool({.threads = 2, .lanes = 2, .queued_per_lane = 2});
  ASSERT_TRUE(pool.submit({1}, [&] {
    blocked.count_down();
    release.wait();
  }));
  blocked.wait();
  for (const bool has_room : {true, true, false})
    EXPECT_EQ(pool.submit({1}, [&] { queue_ran.count_down(); }), has_room);
  EXPECT_TRUE(pool.submit({2}, [&] {
    other_ran.count_down();
    release.wait();
  }));
  other_ran.wait();
  EXPECT_FALSE(pool.submit({3}, [] {}));
  release.count_down();
  queue_ran.wait();
}

}  // namespace
}  // namespace pmad
