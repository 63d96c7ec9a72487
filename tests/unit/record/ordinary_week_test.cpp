// Everyday events and faults that look alike in the counters, one at a time. tests/weeks mixes them.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <array>
#include <string>
#include <vector>

#include "unit/record/recorded_tree.hpp"

namespace pmad {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;

// gpu0 to gpu3 have a rail on each of leaf0 and leaf1. Ten minutes have been recorded.
class OrdinaryWeek : public testing::Test, public RecordedTree {
 protected:
  OrdinaryWeek() {
    rails(2, 4).route("leaf1", "gpu1 mlx5_0", 21);
    start_recording();
    run_for(11min);
  }

  static std::string adapter(int rail) { return fmt::format("gpu1 mlx5_{}", rail); }
  static std::string leaf(int rail) { return fmt::format("leaf{}", rail); }

  void pull(int rail, uint64_t errors = 0) {
    unplug(adapter(rail));
    ++counter(leaf(rail), 2, kLinkDowns);
    counter(leaf(rail), 2, kRcvErrors) += errors;
  }
  void boot(int rail) {
    cable({adapter(rail), 1}, {leaf(rail), 2});
    port(adapter(rail)).counters.values = {};
  }
  void reboot() {
    for (const int rail : {0, 1}) pull(rail, 200);
    run_for(3min);
    for (const int rail : {0, 1}) boot(rail);
    run_for(1min);
  }

  static std::vector<End> far_ends_of_leaf1() {
    return {{"gpu0 mlx5_1", 1}, {"gpu1 mlx5_1", 1}, {"gpu2 mlx5_1", 1},
            {"gpu3 mlx5_1", 1}, {"spine0", 2},      {"spine1", 2}};
  }
  void reset_leaf1() {
    for (uint8_t number = 1; number <= kSwitchPorts; ++number) port("leaf1", number).counters.values = {};
    for (const auto& [name, number] : far_ends_of_leaf1()) {
      ++counter(name, number, kLinkDowns);
      counter(name, number, kSymbolErrors) += 5000;
    }
  }

  void give_reason(const End& end, uint8_t reason) {
    modules[end].last_down = {.reason = reason};
    restart();
  }

  std::string job() const { return text({"gpu1", "gpu2"}, 5min, elapsed()); }
  std::string week() const { return text({}, 0min, elapsed()); }
  Severity status_of_job(Millis since = 5min) const {
    return explained(hosts({"gpu1", "gpu2"}), since, elapsed()).status();
  }
  Severity status_of_week() const { return explained({}, 0min, elapsed()).status(); }
};

TEST_F(OrdinaryWeek, ALeafThatDiedIsOneOutage) {
  for (const char* spine : {"spine0", "spine1"}) counter(spine, 2, kSymbolErrors) += 5000;
  for (const char* spine : {"spine0", "spine1"}) ++counter(spine, 2, kLinkDowns);
  unplug("leaf1").run_for(5min);
  EXPECT_THAT(job(), ContainsRegex("^since 00:10  leaf1  gone from the fabric, with 6 links.*\n1 fault"));
}

TEST_F(OrdinaryWeek, ALeafThatResetBetweenTwoRoundsIsOneOutage) {
  reset_leaf1();
  EXPECT_THAT(run_for(5min), ElementsAre("leaf1: restarted, and took down 6 links"));
  EXPECT_THAT(
      job(), ContainsRegex("^00:10-00:11  leaf1  restarted, and took down 6 links.*gpu\\[0-3\\].*\n1 fault"));
  EXPECT_THAT(job(), Not(HasSubstr("cleared")));
}

TEST_F(OrdinaryWeek, ALeafWhosePortsAreInInitIsOneOutageUntilTheyStaySo) {
  reset_leaf1();
  for (const End& end : far_ends_of_leaf1()) set_link(end, {PortState::init});
  EXPECT_THAT(run_for(1min), ElementsAre("leaf1: restarted, and took down 6 links"));
  EXPECT_THAT(run_for(5min), testing::Contains(HasSubstr("stays in init; check the subnet manager")));

  settings.record.reset();
  restart();
  EXPECT_THAT(run_for(1min), ElementsAre("leaf1: restarted, and took down 6 links")) << "in a first sweep";
}

TEST_F(OrdinaryWeek, ACrashIsAFaultOfTheHostForItsJobAndElseANote) {
  reboot();
  const Millis back = elapsed();
  EXPECT_THAT(run_for(5min), IsEmpty());
  EXPECT_THAT(job(), ContainsRegex("^00:10-00:14  gpu1  restarted, and took down 2 links.*\n1 fault"));
  EXPECT_THAT(week(), ContainsRegex("^note  gpu1 restarted, 00:10 to 00:14\nno fault"));
  EXPECT_EQ(status_of_job(back - 30s), Severity::note) << "this job began once the host was up";
}

TEST_F(OrdinaryWeek, AnAdapterThatResetIsTheSubject) {
  pull(1);
  boot(1);
  EXPECT_THAT(run_for(5min), IsEmpty());
  EXPECT_THAT(job(), ContainsRegex("^00:10-00:11  gpu1 mlx5_1  restarted, and took down 1 link.*\n1 fault"));
  EXPECT_EQ(status_of_week(), Severity::note);
  pull(1, 700);
  boot(1);
  run_for(5min);
  EXPECT_EQ(status_of_week(), Severity::unknown) << "its cable may have prompted that one";
}

TEST_F(OrdinaryWeek, ARebootDoesNotEraseARailThatDiedBefore) {
  for (const auto& [errors, rounds_before] : {std::pair(700, 1), {700, 2}, {0, 2}, {0, 200}}) {
    const Millis since = elapsed();
    pull(1, errors);
    run_for(rounds_before * interval);
    pull(0);
    run_for(3min);
    for (const int rail : {0, 1}) boot(rail);
    run_for(70min);
    EXPECT_THAT(text({}, since, elapsed()),
                ContainsRegex("^1 fault  leaf1 port 2 - gpu1 mlx5_1 port 1  .*link was down.*\n1 fault"))
        << errors << " " << rounds_before;
    EXPECT_EQ(text({}, since, elapsed()).find("PortRcvErrors +700, link was down") != std::string::npos,
              errors > 0);
  }
}

TEST_F(OrdinaryWeek, ARoundMayFallBetweenTheRailsOfOneReboot) {
  for (const int rail : {1, 0}) {
    pull(rail, 300);
    run_for(1min);
  }
  for (const int rail : {0, 1}) {
    boot(rail);
    run_for(1min);
  }
  EXPECT_THAT(run_for(1min), IsEmpty());
  EXPECT_EQ(status_of_week(), Severity::note);
}

TEST_F(OrdinaryWeek, ARailThatDoesNotComeBackWithItsHostIsDead) {
  for (const int rail : {0, 1}) pull(rail);
  run_for(3min);
  boot(0);
  EXPECT_THAT(run_for(5min), ElementsAre(StartsWith("leaf1 port 2: link is down")));
}

TEST_F(OrdinaryWeek, LinkDownsThatOneEndCountsAreFlapsIfTrafficWentOn) {
  ++counter("leaf1", 2, kLinkDowns);
  EXPECT_THAT(run_for(1min), IsEmpty());
  EXPECT_EQ(status_of_job(), Severity::unknown) << "one alone may have been commanded";
  counter("leaf1", 3, kLinkDowns) += 4;
  counter("leaf1", 3, kRcvErrors) += 3000;
  EXPECT_THAT(run_for(1min), ElementsAre("leaf1 port 3: link went down 4 times, PortRcvErrors +3000"));
}

TEST_F(OrdinaryWeek, TheFirmwaresReasonTellsAFlapFromACommand) {
  give_reason({"leaf1", 2}, 33);
  ++counter("leaf1", 2, kLinkDowns);
  EXPECT_THAT(run_for(1min), IsEmpty());
  EXPECT_EQ(status_of_week(), Severity::note);
  give_reason({"leaf1", 3}, 2);
  ++counter("leaf1", 3, kLinkDowns);
  port("gpu2 mlx5_1").counters.values = {};
  EXPECT_THAT(run_for(1min), ElementsAre("leaf1 port 3: link went down"));
  EXPECT_THAT(week(), ContainsRegex("^1 fault  leaf1 port 3 .*\n1 fault")) << "the record has the reasons";
}

TEST_F(OrdinaryWeek, ADriverThatTakesTheLinksDownAgainIsPartOfTheBoot) {
  const auto drop_both = [&] {
    for (const int rail : {0, 1}) {
      ++counter(leaf(rail), 2, kLinkDowns);
      ++counter(adapter(rail), 1, kLinkDowns);
    }
    return run_for(1min);
  };
  reboot();
  EXPECT_THAT(drop_both(), IsEmpty());
  EXPECT_EQ(status_of_week(), Severity::note);
  run_for(10min);
  EXPECT_THAT(drop_both(), testing::SizeIs(2)) << "the boot is over";
}

TEST_F(OrdinaryWeek, FlapsAfterARebootAreAFaultAgainstAnOldBaseline) {
  settings.record.reset();
  for (const uint64_t at_adapter : {0, 20}) {
    take_baseline();
    time += 24h * 7;
    for (const int rail : {0, 1}) {
      pull(rail);
      boot(rail);
    }
    EXPECT_THAT(run_for(1min), IsEmpty());
    restart();
    counter("leaf1", 2, kLinkDowns) += 20;
    counter("leaf1", 2, kRcvErrors) += 18'000;
    counter(adapter(1), 1, kLinkDowns) = at_adapter;
    for (const int rail : {0, 1}) port(adapter(rail)).counters.values[kRcvData] = 0;
    EXPECT_THAT(run_for(1min), ElementsAre(ContainsRegex("^leaf1 port 2: .*link went down .*PortRcvErrors")));
    for (const int rail : {0, 1}) counter(adapter(rail), 1, kRcvData) += 1'000'000'000;
  }
}

TEST_F(OrdinaryWeek, TheFarEndsTrafficShowsARestartThatTheCountersHaveOutgrown) {
  settings.record.reset();
  take_baseline();
  time += 24h;
  ++counter("leaf1", 2, kLinkDowns);
  counter("leaf1", 2, kXmitData) += 9'000'000'000'000;
  counter(adapter(1), 1, kRcvData) = 4'000'000'000'000;
  EXPECT_THAT(sweep_table(), ContainsRegex("\\(restarted\\) leaf1 port 2 .*no new fault\n"));
}

TEST_F(OrdinaryWeek, AFirstSweepPassesAYearsCountsAndNotADyingCables) {
  settings.record.reset();
  const auto status_with = [&](uint64_t errors, uint64_t at_switch, uint64_t at_adapter) {
    counter("leaf1", 2, kRcvData) = counter(adapter(1), 1, kRcvData) = 2'500'000'000'000'000;  // 10 PB
    counter("leaf1", 2, kRcvErrors) = counter(adapter(1), 1, kRcvErrors) = errors;
    counter("leaf1", 2, kLinkDowns) = at_switch;
    counter(adapter(1), 1, kLinkDowns) = at_adapter;
    restart();
    return round().status();
  };
  EXPECT_EQ(status_with(60'000, 200, 200), Severity::unknown);
  EXPECT_EQ(status_with(60'000, 0, 0), Severity::unknown);
  EXPECT_EQ(status_with(0, 200, 200), Severity::unknown);
  EXPECT_EQ(status_with(900, 150, 2), Severity::note);
}

TEST_F(OrdinaryWeek, DiscardsForAgeOnEveryUplinkAreTheSwitchsFaultUnlessExplained) {
  const auto discard = [&](const std::vector<uint8_t>& uplinks) {
    run_for(70min);
    for (const uint8_t uplink : uplinks) counter("leaf1", uplink, kXmitDiscards) += 60'000;
  };
  discard({21});
  EXPECT_THAT(run_for(1min), IsEmpty());
  discard({21, 22});
  route("leaf1", "gpu1 mlx5_0", 22);
  EXPECT_THAT(run_for(1min), IsEmpty());
  discard({21, 22});
  reboot();
  discard({21, 22});
  for (const uint8_t uplink : std::array<uint8_t, 2>{21, 22})
    port("leaf1", uplink).details = {{find_detail("PortNeighborMTUDiscards"), 60'000},
                                     {find_detail("PortSwHOQLifetimeLimitDiscards")}};
  run_for(1min);
  EXPECT_EQ(status_of_week(), Severity::note);

  discard({21, 22});
  const Millis since = elapsed();
  for (const uint8_t uplink : std::array<uint8_t, 2>{21, 22}) port("leaf1", uplink).details[1].value = 60'000;
  EXPECT_THAT(run_for(1min), ElementsAre("leaf1: every uplink stalled: 120000 packets grew too old"));
  EXPECT_THAT(text({"gpu1", "gpu2"}, since, elapsed()),
              ContainsRegex("^[-0-9:]+  leaf1  every uplink stalled.*\n1 fault"));
  EXPECT_THAT(text({"gpu1"}, since, elapsed()), StartsWith("no fault")) << "one host uses no uplink";
}

TEST_F(OrdinaryWeek, ASlowRailIsNamedBesideServersThatAreSlowOnPurpose) {
  settings.record.reset();
  for (uint8_t server = 1; server <= 4; ++server) {
    cable({fmt::format("oss{} mlx5_0", server), 1}, {"leaf0", 10 + server});
    run_at({"leaf0", 10 + server}, {4, Speed::edr});
  }
  run_at({"leaf1", 2}, {4, Speed::edr});
  restart();
  EXPECT_THAT(run_for(1min),
              ElementsAre("leaf1 port 2: runs at 100 Gb/s (4X EDR), its host's other rails are 200"));
  EXPECT_THAT(sweep_table(), HasSubstr("on 4 like links"));
  unplug("oss1 mlx5_0").unplug("oss2 mlx5_0").unplug("oss3 mlx5_0");
  EXPECT_THAT(run_for(1min), Not(testing::Contains(HasSubstr("like links are"))))
      << "the last is still not few";

  for (uint8_t number = 1; number <= 4; ++number) run_at({"leaf1", number}, {4, Speed::edr});
  restart();
  EXPECT_THAT(run_for(1min), IsEmpty()) << "every host has such an adapter";
}

TEST_F(OrdinaryWeek, NodesThatDiscoveryMissedWereNotReadAndHaveNotGone) {
  silent = {"leaf1", "gpu3 mlx5_0"};
  run_for(2min);
  silent.clear();
  run_for(2min);
  EXPECT_THAT(week(), Not(ContainsRegex(" (went|came|restarted)\n")));
  EXPECT_EQ(status_of_week(), Severity::unknown);
  unplug("gpu3 mlx5_0").run_for(2min);
  EXPECT_THAT(week(), HasSubstr("gpu3 mlx5_0 went\n"));
}

TEST_F(OrdinaryWeek, ANewRackIsNewAndASwappedAdapterIsReplaced) {
  for (const int spine : {0, 1}) cable({"leaf2", 21 + spine}, {fmt::format("spine{}", spine), 3});
  cable({"gpu9 mlx5_0", 1}, {"leaf2", 1}).set_link({"leaf2", 1}, {PortState::init});
  run_for(1min);
  set_link({"leaf2", 1}, kActive);
  ++counter("leaf2", 1, kLinkDowns);
  for (const int rail : {0, 1}) pull(rail);
  run_for(20min);
  for (const int rail : {0, 1}) boot(rail);
  const std::string old_guid = to_string(node(adapter(1)).guid);
  EXPECT_THAT(replace(adapter(1)).run_for(2min), IsEmpty());
  const std::string told = week();
  for (const std::string& note : std::vector<std::string>{"leaf2 is new\n", "gpu9 mlx5_0 is new\n",
                                                          "was replaced; the old one's GUID was " + old_guid})
    EXPECT_THAT(told, HasSubstr(note));
  EXPECT_THAT(told, Not(ContainsRegex("cleared|(leaf2|gpu9 mlx5_0) (restarted|came)")));
  EXPECT_EQ(status_of_week(), Severity::note);
}

TEST_F(OrdinaryWeek, AnAdapterThatWasSwappedBetweenTwoRoundsInterruptsItsJob) {
  ++counter("leaf1", 2, kLinkDowns);
  EXPECT_THAT(replace(adapter(1)).run_for(2min), IsEmpty());
  EXPECT_EQ(status_of_job(), Severity::fault);
  EXPECT_EQ(status_of_week(), Severity::note);
}

TEST_F(OrdinaryWeek, FlapsAtEitherEndAreEachDated) {
  counter("leaf1", 2, kLinkDowns) += 5;
  run_for(2h);
  counter(adapter(1), 1, kLinkDowns) += 5;
  run_for(2min);
  EXPECT_THAT(week(), StartsWith("2 faults"));
}

TEST_F(OrdinaryWeek, TheTimeForWhichACounterWasStuckStaysUnknownAfterAClear) {
  port("leaf1", 2).counters.saturated.set(kRcvErrors);
  run_for(10min);
  port("leaf1", 2).counters.saturated.reset();
  run_for(10min);
  EXPECT_EQ(status_of_job(), Severity::unknown);
  EXPECT_EQ(status_of_job(25min), Severity::note);
}

TEST_F(OrdinaryWeek, AHostKeepsItsNameWhileItBoots) {
  rename(adapter(1), "MT4123 ConnectX6   Mellanox Technologies").run_for(1min);
  for (const int rail : {0, 1}) pull(rail);
  EXPECT_THAT(run_for(1min), ElementsAre(StartsWith("gpu1: gone from the fabric, with 2 links")));
}

}  // namespace
}  // namespace pmad
