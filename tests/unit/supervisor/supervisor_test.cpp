#include <gmock/gmock.h>

#include "unit/supervisor/supervised_host.hpp"

namespace pmad {
namespace {

using testing::HasSubstr;

class Supervision : public testing::Test, public SupervisedHost {};

TEST_F(Supervision, NothingIsReadOrStartedUntilUdevHasFinished) {
  host.in_udev = {"a", "b"};
  plug("a");
  plug("b");
  settle();
  EXPECT_EQ(report("a/1").phase, "waiting for udev");
  EXPECT_FALSE(supervisor.is_settled());

  // The mark comes with the end of udev's work, and before any event is heard of it.
  host.present["a"].ports[0].unservable = Unservable::restricted;
  host.in_udev.erase("a");
  settle();
  EXPECT_EQ(report("a/1").phase, "absent");
  EXPECT_THAT(host.counter_threads, testing::IsEmpty());

  pass(kUdevPatience);
  settle();
  EXPECT_EQ(report("b/1").phase, "serving");
}

TEST_F(Supervision, AMomentOfServiceDoesNotEraseTheBackoff) {
  plug("a");
  settle();
  const auto backoff_after_failure = [&] {
    end_thread("a/1", "broken");
    step();
    EXPECT_EQ(report("a/1").agent.obstacle, "broken");
    const Duration backoff = due - host.clock;
    pass(backoff);
    settle();
    EXPECT_EQ(report("a/1").phase, "serving");
    return backoff;
  };
  for (const Duration expected : {250ms, 500ms, 1000ms, 2000ms, 4000ms, 8000ms, 16000ms, 30000ms, 30000ms})
    EXPECT_EQ(backoff_after_failure(), expected);
  pass(kStableAfter);
  EXPECT_EQ(backoff_after_failure(), 250ms);
  EXPECT_EQ(report("a/1").thread_failures, 10);
}

TEST_F(Supervision, AThreadThatEndsWithItsDeviceHasNotFailed) {
  plug("a");
  settle();
  host.plug("a");  // no event has told of it yet
  end_thread("a/1", "the device was removed");
  settle();
  EXPECT_EQ(report("a/1").phase, "serving");
  EXPECT_EQ(report("a/1").thread_failures, 0);
}

TEST_F(Supervision, AFailedScanDropsNothingAndIsTriedAgain) {
  plug("a");
  settle();
  host.scans_fail = true;
  plug("b");
  settle();
  EXPECT_THAT(supervisor.scan_error(), HasSubstr("Too many open files"));
  EXPECT_THROW(reload("exclude = ['a']"), std::runtime_error);
  EXPECT_EQ(supervisor.config().top, Settings{});
  EXPECT_EQ(report("a/1").phase, "serving");

  host.scans_fail = false;
  pass(Supervisor::kBetweenFailedScans);
  EXPECT_EQ(report("b/1").phase, "starting");
  EXPECT_EQ(supervisor.scan_error(), "");
}

TEST_F(Supervision, AtTheDescriptorLimitItServesWhatFitsAndSaysWhy) {
  host.descriptors = 1024;
  for (int device = 100; device < 356; ++device) plug(fmt::format("d{}", device));
  settle();
  EXPECT_EQ(host.registered.size(), 82);
  EXPECT_FALSE(host.counter_threads.front()->samplers[1].keep_files_open);
  EXPECT_THAT(report("d355/1").agent.obstacle, HasSubstr("the limit of 1024 open files"));

  host.descriptors = 32768;  // the unit's
  reload("");
  settle();
  EXPECT_EQ(host.registered.size(), 256);
  EXPECT_TRUE(host.counter_threads.front()->samplers[1].keep_files_open);
}

TEST_F(Supervision, APortThatIsOnlyWatchedWaitsForUdevAndGetsNoAgent) {
  reload("ports = ['a']");
  host.in_udev.insert("b");
  plug("b", 1);
  step();
  EXPECT_THAT(host.counter_threads, testing::IsEmpty());
  host.in_udev.clear();
  settle();
  ASSERT_EQ(host.counter_threads.size(), 1);
  EXPECT_TRUE(host.counter_threads.front()->samplers[1].watched);
  EXPECT_TRUE(host.stock.at(0).is_watched);
  EXPECT_THAT(host.packet_threads, testing::IsEmpty());

  reload("ports = ['b']");
  settle();
  EXPECT_THAT(host.registered, testing::ElementsAre("b/1"));
  EXPECT_EQ(host.counter_threads.size(), 1) << "its sampler carries on";
}

TEST_F(Supervision, OnlyAPortThatIsLeftOutLosesItsRegistration) {
  plug("a", 2);
  settle();
  end_thread("a/1", "broken");
  reload("exclude = ['a/2']");
  step();
  EXPECT_THAT(host.registered, testing::ElementsAre("a/1"));
  EXPECT_FALSE(host.counter_threads.front()->samplers[2].watched);
}

}  // namespace
}  // namespace pmad
