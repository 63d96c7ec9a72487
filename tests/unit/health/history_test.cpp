#include <random>

#include "history/throttle.hpp"
#include "unit/health/watched_port.hpp"

namespace pmad {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr const char* kUp = "link came up: 200 Gb/s (4X HDR), LID 4";

TEST(History, AFlapIsCountedOnceWhicheverWitnessIsFirst) {
  WatchedPort port;
  EXPECT_THAT(port.count("LinkDownedCounter", 1), ElementsAre("link went down", kUp));

  port.seen.link = kDownLink;
  EXPECT_THAT(port.sample(), ElementsAre("link went down"));
  port.seen.link = kHdrLink;
  EXPECT_THAT(port.count("LinkDownedCounter", 1), ElementsAre(kUp));

  port.seen.link = kDownLink;
  port.sample();
  port.seen.link = kHdrLink;
  port.sample();
  EXPECT_THAT(port.count("LinkDownedCounter", 2), ElementsAre("link went down 2 times", kUp));
}

TEST(History, OtherWitnessesStandInForAStuckOrAbsentCounter) {
  WatchedPort port;
  port.seen.port_error_events = 1;
  EXPECT_THAT(port.sample(), IsEmpty()) << "the counter has had its say";
  port.seen.saturated = {"LinkDownedCounter", "PortXmitWait"};
  EXPECT_THAT(port.sample(), ElementsAre("link went down", kUp, HasSubstr("LinkDownedCounter is saturated")));

  WatchedPort roce;
  roce.seen.carrier_losses = 7;
  EXPECT_THAT(roce.sample(), IsEmpty());
  roce.seen.carrier_losses = 8;
  EXPECT_THAT(roce.sample(), ElementsAre("link went down", kUp));
  EXPECT_THAT(roce.count("LinkDownedCounter", 1), IsEmpty());
}

TEST(History, TellsOfRateLidResetAndRemoval) {
  WatchedPort port;
  port.seen.link = Link{LinkState::active, LinkRate{1, Speed::hdr}, Lid{8}};
  port.seen.reset = {"PortRcvErrors"};
  EXPECT_THAT(port.sample(),
              ElementsAre("rate changed: 200 Gb/s (4X HDR) to 50 Gb/s (1X HDR)", "LID changed: 4 to 8",
                          "someone else reset the hardware's counters: PortRcvErrors"));
  port.seen.reset = {};
  EXPECT_EQ(port.history.observe_link(Link{}, port.now).size(), 2);
  EXPECT_EQ(port.check(0s), "UNHEALTHY: hca1/1 device is missing since 10:00:05; see pmactl forget");
  EXPECT_THAT(port.sample(1h), ElementsAre("device came back", HasSubstr("link came up")));
  port.seen.reset = {"PortRcvErrors"};
  EXPECT_THAT(port.sample(2s), IsEmpty()) << "a device starts from zero by itself";
}

TEST(History, NewTotalsAndNewCountersOnlySetBaselines) {
  WatchedPort port;
  port.seen.totals_id = 2;
  EXPECT_THAT(port.count("PortRcvErrors", 500), IsEmpty());
  EXPECT_THAT(port.count("PortXmitDiscards", 500), IsEmpty());
  EXPECT_THAT(port.count("PortRcvErrors", 1), ElementsAre("PortRcvErrors +1"));
}

TEST(History, AGapIsRecordedWithWhatWasCountedInIt) {
  WatchedPort port;
  port.restart_daemon();
  EXPECT_THAT(port.count("LocalLinkIntegrityErrors", 2, 1h),
              ElementsAre("not watched for 60 min", "LocalLinkIntegrityErrors +2 while not watched"));
  EXPECT_EQ(port.check(2h), "UNHEALTHY: hca1/1 LocalLinkIntegrityErrors +2, last 11:00:00");
  EXPECT_EQ(port.check(), "UNKNOWN: hca1/1 LocalLinkIntegrityErrors +2, perhaps before the window");
  port.idle(16min);
  EXPECT_EQ(port.check(), "OK: hca1/1 is active, with no fault in 15 min");
  EXPECT_THAT(port.sample(1min), ElementsAre("not watched for 60 s")) << "a stuck source";
}

TEST(History, ACounterThatWasUnreadableIsDatedFromThen) {
  WatchedPort port;
  port.seen.unreadable = {"LocalLinkIntegrityErrors"};
  port.idle(1h);
  EXPECT_EQ(port.check(), "UNKNOWN: hca1/1 LocalLinkIntegrityErrors cannot be read");
  port.seen.unreadable = {};
  port.count("LocalLinkIntegrityErrors", 1);
  EXPECT_THAT(port.check(), HasSubstr("perhaps before the window"));
}

TEST(History, AWeekOfStormStaysBoundedAndKeepsItsFlapAndItsSums) {
  WatchedPort port;
  port.count("LinkDownedCounter", 1);
  const Time flapped = port.now.time;
  Series& storm = port.history.series[{EventKind::errors, "PortRcvErrors"}];
  constexpr int kSamples = 7 * 24 * 15;
  for (int sample = 0; sample < kSamples; ++sample) {
    port.pass(4min);
    append(storm, {port.now.time, port.now.time, 10});
  }
  port.restart_daemon();
  const Series& stored = port.history.series_of({EventKind::errors, "PortRcvErrors"});
  EXPECT_EQ(stored.size(), kMaxSeriesLength);
  EXPECT_THAT(port.history.series_of({EventKind::link_down}), ElementsAre(Occurrence{flapped, flapped}));
  for (int samples = 1; samples <= kSamples; samples += 7) {
    const uint64_t sum = sum_within(stored, port.now.time - samples * 4min, kNever);
    ASSERT_LE(sum, samples * 10);
    ASSERT_GE(sum * 100, samples * 10 * 98);
  }
  EXPECT_EQ(sum_within(stored, flapped, kNever), kSamples * 10);

  const EventList list = list_events({kLongestWindow}, port.evidence());
  EXPECT_LE(list.events.size(), 203);
  uint64_t listed = 0;
  for (const ListedEvent& event : list.events) listed += event.kind == "errors" ? event.count : 0;
  EXPECT_EQ(listed, kSamples * 10);
}

TEST(History, AWindowThatBeginsBetweenStormsIsExact) {
  std::mt19937 random(1);
  Series series;
  Time now{1h};
  std::vector<std::pair<Time, uint64_t>> before_storm;
  uint64_t total = 0;
  for (int storm = 0; storm < 20; ++storm) {
    before_storm.emplace_back(now + 5min, total);
    now += 10min;
    for (int sample = 0; sample < 100; ++sample, now += 100ms) {
      const uint64_t count = (random() % 1000) + 1;
      append(series, {now, now, count});
      total += count;
    }
  }
  for (const auto& [start, earlier] : before_storm)
    EXPECT_EQ(sum_within(series, start, kNever), total - earlier);
}

TEST(History, ABurstIsListedAsOneAndACursorGivesWhatIsNew) {
  WatchedPort port;
  for (int sample = 0; sample < 10; ++sample) port.count("PortRcvErrors", 3);
  port.count("PortXmitWait", 1000);
  const EventList list = list_events({1h}, port.evidence());
  ASSERT_EQ(list.events.size(), 2);
  EXPECT_EQ(event_line(list.events[1], utc), "2026-03-01T10:00:05+00:00 hca1/1 PortRcvErrors +30 in 45 s\n");
  port.count("PortRcvErrors", 4);
  EXPECT_THAT(list_events({list.cursor}, port.evidence()).events,
              ElementsAre(testing::Field(&ListedEvent::count, 4)));
}

TEST(Throttle, AStormIsSummedAndSilencesNoFlap) {
  Throttle throttle;
  Time now{1h};
  uint64_t lines = 0;
  uint64_t told = 0;
  const auto tell = [&](const std::vector<Event>& events) {
    for (const Event& event : throttle.pass(events, now)) {
      ++lines;
      told += event.occurrence.count;
    }
  };
  for (int sample = 0; sample < 200; ++sample, now += 100ms)
    tell({{{EventKind::errors, "PortRcvErrors"}, {now, now, 2}}});
  EXPECT_EQ(lines, Throttle::kBurst);
  EXPECT_EQ(throttle.pass({{{EventKind::link_down}, {now, now}}}, now).size(), 1);
  now += Throttle::kPeriod;
  tell({});
  EXPECT_EQ(told, 400);
}

}  // namespace
}  // namespace pmad
