#include "pma/busy_poll.hpp"

#include <gtest/gtest.h>

namespace pmad {
namespace {

class Polling : public testing::Test {
 protected:
  Polling() { poll.set_limit(1ms); }

  // A request, and then a pause. Returns how much of the pause was spent polling.
  Duration request_then(Duration pause) {
    poll.goes_on(true, now);
    Duration polled{};
    while (polled < pause && poll.goes_on(false, now + polled)) polled += 1us;
    now += pause;
    return polled;
  }

  void stream() {
    for (int request = 0; request < 1000; ++request) request_then(30us);
  }

  BusyPoll poll;
  Time now = Time() + 1h;
};

TEST_F(Polling, AStreamSoonNeedsNoWakeUps) {
  for (int request = 0; request < 10; ++request) request_then(30us);
  EXPECT_EQ(request_then(30us), 30us);
}

TEST_F(Polling, AStreamOutlastsAStallOfItsClient) {
  stream();
  request_then(10ms);
  EXPECT_EQ(request_then(400us), 400us);
}

// A umad client waits for its own kernel between requests.
TEST_F(Polling, BridgesThePausesOfAStreamThatAreOftenStretched) {
  const auto unbridged_in = [&](int rounds) {
    Duration slept{};
    for (int round = 0; round < rounds; ++round) {
      for (const Duration pause : {200us, 400us, 250us, 900us}) slept += pause - request_then(pause);
    }
    return slept;
  };
  unbridged_in(60);
  EXPECT_EQ(unbridged_in(60), 0us);
}

TEST_F(Polling, EndsAtTheLimit) {
  stream();
  EXPECT_EQ(request_then(5ms), 1ms);
  stream();
  poll.set_limit(0us);
  EXPECT_EQ(request_then(30us), 0us);
}

TEST_F(Polling, NeverBeginsForATrickleEvenWhereTheLimitWouldBridgeIt) {
  for (const Duration pause : {750us, 900us, 2000us}) {
    for (int request = 0; request < 1000; ++request) ASSERT_EQ(request_then(pause), 0us);
  }
}

TEST_F(Polling, StopsOnceAStreamHasBecomeATrickle) {
  stream();
  for (int request = 0; request < 256; ++request) request_then(1ms);
  EXPECT_EQ(request_then(1ms), 0us);
}

TEST_F(Polling, CostsLittleAfterEachOfManyBursts) {
  for (int burst = 0; burst < 100; ++burst) {
    request_then(20us);
    request_then(20us);
    ASSERT_LE(request_then(3ms), 25us);
  }
}

}  // namespace
}  // namespace pmad
