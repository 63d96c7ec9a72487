// The verdict on a host, across its boots.
#include "harness/whole_numbers.hpp"
#include "host/link_metrics.hpp"
#include "unit/health/watched_port.hpp"

namespace pmad {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

constexpr Link kInitLink{LinkState::init};
constexpr Link kEdrLink{LinkState::active, LinkRate{4, Speed::edr}, Lid{4}};
constexpr Link kOneLaneLink{LinkState::active, LinkRate{1, Speed::hdr}, Lid{4}};

std::string line_for(const Evidence& evidence, const Inquiry& inquiry = {}) {
  const std::string line = verdict_line(give_verdict(inquiry, evidence), utc);
  return line.substr(0, line.size() - 1);
}

// Beside a sound hca1/1.
Evidence with_second_port(const WatchedPort& second, PortLabel label = {"hca2", 1}) {
  WatchedPort first;
  first.history = {};
  first.now = second.now;
  first.sample(0s);
  Evidence evidence = first.evidence();
  evidence.watched.push_back({std::move(label), second.history, {}, true});
  return evidence;
}

TEST(Host, OkIsSaidOnlyOfTimeThatWasWatched) {
  WatchedPort port;
  port.idle(10s);
  EXPECT_EQ(port.check(), "OK: hca1/1 is active, with no fault in 10 s");
  EXPECT_EQ(port.check(9s), "OK: hca1/1 is active, with no fault in 9.0 s");
  EXPECT_EQ(port.check(7 * 24h), "UNKNOWN: hca1/1 has no fault, but is known only since 10:00:00");
  EXPECT_EQ(port.check_between(port.now.wall - 2h, port.now.wall - 1h),
            "UNKNOWN: the window is before the history, which is known only since 10:00:00");
  EXPECT_EQ(port.check_between(5s, port.now.wall + 1h), "UNKNOWN: the window ends in the future");
  EXPECT_EQ(port.check_between(2s, 5s), "UNKNOWN: the window ends before it begins");
  port.count("LinkDownedCounter", 1);
  EXPECT_EQ(port.check(7 * 24h), "UNHEALTHY: hca1/1 link went down at 10:00:15");
}

TEST(Host, ACrashLosesTimeButNoFault) {
  WatchedPort port;
  port.idle(1h);
  const WallTime began = port.now.wall;
  port.count("LinkDownedCounter", 1);
  port.idle(1min);
  const WallTime ended = port.now.wall;
  EXPECT_THAT(port.reboot(Stop::crash, 3min), ElementsAre("nothing is known for 3 min: crash",
                                                          HasSubstr("first seen in this boot: 200 Gb/s")));
  EXPECT_EQ(port.check(), "UNHEALTHY: hca1/1 link went down at 11:00:05");
  port.idle(20min);
  EXPECT_THAT(port.check(), StartsWith("OK"));
  EXPECT_EQ(port.check_between(began, ended), "UNHEALTHY: hca1/1 link went down at 11:00:05");
  EXPECT_EQ(port.check_between(began - 30min, began), "OK: hca1/1 was active, with no fault in 30 min");
  EXPECT_EQ(port.check(ended - 10s), "UNKNOWN: hca1/1 has a gap of 3 min (crash) from 11:01:05");
  EXPECT_EQ(port.check(began), "UNHEALTHY: hca1/1 link went down at 11:00:05");
  EXPECT_THAT(port.check(19min), StartsWith("OK"));

  const EventList list = list_events({.since = began, .until = ended}, port.evidence());
  EXPECT_THAT(list.events, ElementsAre(testing::Field(&ListedEvent::kind, "link_down"),
                                       testing::Field(&ListedEvent::kind, "link_up")));
}

TEST(Host, AnOrderlyRebootIsAnEventAndNoFault) {
  WatchedPort port;
  port.idle(1h);
  const WallTime stopped = port.now.wall;
  EXPECT_THAT(port.reboot(Stop::orderly, 4min),
              ElementsAre("host was rebooted in 4 min", HasSubstr("first seen")));
  EXPECT_THAT(port.check(), StartsWith("OK"));
  EXPECT_EQ(port.check(1h), "OK: hca1/1 is active, with no fault in 60 min");
  EXPECT_THAT(port.check_between(stopped + 1min, stopped + 2min), HasSubstr("has a gap of 4 min (reboot)"));
  port.reboot(Stop::orderly, 48h);
  EXPECT_THAT(port.check(), StartsWith("OK"));
  EXPECT_THAT(port.check(1h), StartsWith("UNKNOWN: hca1/1 has a gap of 48.0 h (host or pmad off)"));
}

TEST(Host, AClockThatIsWrongAtBootMovesNoEarlierEvent) {
  for (const Millis error : {Millis(-24h * 365 * 50), Millis(-2h), Millis(24h * 400)}) {
    WatchedPort port;
    port.idle(10min);
    const WallTime began = port.now.wall;
    port.count("LinkDownedCounter", 1);
    port.idle(10min);
    port.now.wall += error;
    port.reboot(Stop::orderly, 4min);
    port.now.wall -= error;
    port.idle(1min);
    for (int boot = 0; boot < 3; ++boot, port.reboot(Stop::orderly, 4min)) {
      EXPECT_EQ(port.check_between(began, began + 1min), "UNHEALTHY: hca1/1 link went down at 10:10:05");
      EXPECT_THAT(port.check_between(began - 1min, began), StartsWith("OK"));
      EXPECT_EQ(port.check(1h), "UNHEALTHY: hca1/1 link went down at 10:10:05");
    }
  }
}

TEST(Host, AWindowThatHasEndedIsJudgedByItsOwnTime) {
  WatchedPort port;
  const auto spell = [&](const Link& link) {
    port.seen.link = link;
    port.idle(1min);
    const WallTime began = port.now.wall;
    port.idle(10min);
    return std::pair(began, port.now.wall);
  };
  const auto sound = spell(kHdrLink);
  const auto down = spell(kDownLink);
  const auto slow = spell(kEdrLink);
  spell(kDownLink);
  EXPECT_THAT(port.check_between(sound.first, sound.second), StartsWith("OK: hca1/1 was active"));
  spell(kHdrLink);
  EXPECT_THAT(port.check_between(down.first, down.second),
              StartsWith("UNHEALTHY: hca1/1 link is down since 10:11:05"));
  EXPECT_THAT(port.check_between(slow.first, slow.second),
              lab::starts_with_whole("UNHEALTHY: hca1/1 runs at 100 Gb/s (4X EDR), was 200"));
}

TEST(Host, AWindowInsideAMergedStormIsNotOk) {
  WatchedPort port;
  const Time began = port.now.time;
  port.idle(3h);
  port.history.record({{EventKind::errors, "PortRcvErrors"}, {began + 1s, began + 2h, 9000}});
  EXPECT_THAT(port.check_between(150min, 140min), StartsWith("UNKNOWN: hca1/1 PortRcvErrors"));
}

TEST(Host, ARailOfAnEarlierBootIsExpectedUntilItIsForgotten) {
  const std::map<std::string, Link> faults{
      {"link is down since 10:04:00; if planned, run pmactl forget", kDownLink},
      {"device is missing since 10:04:00; see pmactl forget", Link{}},
      {"runs at 100 Gb/s (4X EDR), was 200; see pmactl forget", kEdrLink}};
  for (const auto& [text, link] : faults) {
    WatchedPort port;
    port.seen.link = link;
    port.reboot(Stop::orderly, 4min);
    EXPECT_EQ(line_for(with_second_port(port)).substr(0, 18 + text.size()), "UNHEALTHY: hca2/1 " + text);
    const size_t events = list_events({1h}, port.evidence()).events.size();
    port.history.forget(port.now.time);
    EXPECT_EQ(list_events({1h}, port.evidence()).events.size(), events + 1);
    port.reboot(Stop::crash, 4min);
    EXPECT_THAT(line_for(with_second_port(port)), StartsWith("OK")) << text;
  }
}

TEST(Host, ForgettingEndsTheDefaultWindowAlone) {
  WatchedPort port;
  port.seen.link = kDownLink;
  port.sample();
  port.history.forget(port.now.time);
  port.sample();
  EXPECT_THAT(line_for(with_second_port(port)), StartsWith("OK: hca1/1"));
  EXPECT_EQ(line_for(with_second_port(port), {8s}), "UNHEALTHY: hca2/1 link went down at 10:00:05");
  port.seen.link = kHdrLink;
  port.sample();
  port.seen.link = kDownLink;
  port.sample();
  EXPECT_THAT(line_for(with_second_port(port)), StartsWith("UNHEALTHY: hca2/1 link is down"))
      << "it is a rail again";
}

TEST(Host, BrokenFromTheFirstBootNeedsNoMemory) {
  WatchedPort in_init(kInitLink);
  EXPECT_THAT(line_for(with_second_port(in_init)),
              AllOf(StartsWith("UNHEALTHY: hca2/1"), HasSubstr("subnet manager")));
  WatchedPort narrow(kOneLaneLink);
  EXPECT_EQ(narrow.check(), "UNHEALTHY: hca1/1 runs at 50 Gb/s (1X HDR), could be 200");
  const WatchedPort slow(kEdrLink);
  EXPECT_EQ(line_for(with_second_port(slow)),
            "WARNING: hca2/1 runs at 100 Gb/s (4X EDR), its siblings are 200");
  EXPECT_THAT(line_for(with_second_port(slow, {.device = "hca2", .number = 1, .model = "another"})),
              StartsWith("OK"));
  for (WatchedPort* port : {&in_init, &narrow}) {
    port->history.forget(port->now.time);
    EXPECT_THAT(line_for(with_second_port(*port)), StartsWith("OK"));
  }
  EXPECT_EQ(line_for({.now = slow.now, .has_no_device = true}), "UNHEALTHY: the host has no RDMA device");
}

TEST(Host, ThePcieLinkIsHeldAgainstItsBestAndItsSlot) {
  WatchedPort port;
  const auto check_with = [&](PcieLink pcie) {
    port.history.observe_adapter({.pcie = {{pcie, PcieLink{16, 32}}}}, port.now.time);
    return port.check(0s);
  };
  EXPECT_EQ(check_with({16, 16}), "WARNING: hca1/1 PCIe is x16 16 GT/s, could be x16 32 GT/s");
  EXPECT_THAT(check_with({16, 32}), StartsWith("OK"));
  port.reboot(Stop::orderly, 4min);
  EXPECT_EQ(check_with({8, 32}), "UNHEALTHY: hca1/1 PCIe is x8 32 GT/s, was x16 32 GT/s; see pmactl forget");
  EXPECT_THAT(check_with({16, 8}), StartsWith("UNHEALTHY: hca1/1 PCIe is x16 8 GT/s"));
  port.history.forget(port.now.time);
  EXPECT_THAT(port.check(), StartsWith("OK"));
}

TEST(Host, TheConfigurationCanSayWhatIsExpected) {
  Evidence evidence = with_second_port(WatchedPort(kDownLink));
  EXPECT_THAT(line_for(evidence), StartsWith("OK"));
  evidence.expect_rails = 2;
  EXPECT_EQ(line_for(evidence), "UNHEALTHY: 1 of 2 rails are active at their rate");
  EXPECT_THAT(link_metrics(evidence), HasSubstr("pmad_host_check_status 2\n"));
  evidence = with_second_port(WatchedPort(), {.device = "management", .number = 1, .is_roce = true});
  evidence.expect_rails = 2;
  EXPECT_THAT(line_for(evidence), StartsWith("UNHEALTHY: 1 of 2"));
  evidence.watched[0].label.is_roce = true;
  evidence.watched[0].is_named = true;
  EXPECT_THAT(line_for(evidence), StartsWith("OK"));
}

TEST(Host, ARocePortIsARailOnceItHasCarriedRdmaOrIsNamed) {
  const PortLabel label{.device = "roce", .number = 1, .is_roce = true};
  WatchedPort port;
  port.count("PortXmitPkts", 4);
  port.count("LinkDownedCounter", 1);
  Evidence evidence = with_second_port(port, label);
  EXPECT_THAT(line_for(evidence), StartsWith("OK: hca1/1"));
  evidence.watched[1].is_named = true;
  EXPECT_THAT(line_for(evidence), StartsWith("UNHEALTHY: roce/1 link went down"));
  port.count("PortRcvPkts", 1000);
  port.seen.link = kDownLink;
  port.reboot(Stop::orderly, 4min);
  EXPECT_THAT(line_for(with_second_port(port, label)), StartsWith("UNHEALTHY: roce/1 link is down"));
}

TEST(Host, PhysicalLinkDownsDecideWhereTheDriverShowsThem) {
  WatchedPort port;
  port.seen.carrier_losses = 1;
  port.seen.physical_link_downs = 0;
  port.sample();
  port.seen.link = kDownLink;
  port.sample();
  port.seen.carrier_losses = 2;
  port.seen.link = kHdrLink;
  port.sample();
  EXPECT_THAT(port.check(), StartsWith("OK"));
  port.seen.carrier_losses = 3;
  port.seen.physical_link_downs = 1;
  port.sample();
  EXPECT_EQ(port.check(), "UNHEALTHY: hca1/1 link went down at 10:00:20");
}

TEST(Host, AGapIsKnownUnlessTheCountersBeganAgainInIt) {
  WatchedPort port;
  port.idle(1h);
  port.restart_daemon();
  port.sample(1min);
  EXPECT_THAT(port.check(10min), StartsWith("OK"));
  port.restart_daemon();
  ++port.seen.device_instance;
  port.sample(1min);
  EXPECT_EQ(port.check(10min), "UNKNOWN: hca1/1 has a gap of 60 s (driver reloaded) from 11:01:00");
  port.idle(1h);
  port.restart_daemon();
  ++port.seen.totals_id;
  port.sample(1min);
  EXPECT_THAT(port.check(10min), HasSubstr("(totals began again)"));
}

TEST(Host, OldEventsAreDroppedAndWhatIsExpectedStays) {
  WatchedPort port;
  port.seen.link = kDownLink;
  port.sample();
  port.reboot(Stop::orderly, 91 * 24h);
  port.history.drop_before(start_of(90 * 24h, port.history.clock, port.now));
  EXPECT_THAT(port.history.series_of({EventKind::link_down}), testing::IsEmpty());
  EXPECT_THAT(port.check(), StartsWith("UNHEALTHY: hca1/1 link is down"));
}

}  // namespace
}  // namespace pmad
