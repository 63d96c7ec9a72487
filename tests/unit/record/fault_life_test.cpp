// A fault opens, stays open until there is evidence, and leaves the past as it was.
#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "harness/whole_numbers.hpp"
#include "unit/record/followed_tree.hpp"

namespace pmad {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;

class FaultLife : public testing::Test, public FollowedTree {
 protected:
  void spoil() {
    put_module(leaf, host, "MT2101FT0001");
    count(leaf, kRcvErrors, 400);
    run_for(1min);
  }
  void carry(const End& to, uint64_t words = kWordsOfATerabyte) {
    count(to, kRcvData, words);
    count(to == leaf ? host : leaf, kXmitData, words);
    run_for(1min);
  }
  void pull() {
    unplug(leaf.first, leaf.second);
    count(leaf, kLinkDowns, 1);
    count(leaf, kSymbolErrors, 60'000);
    run_for(5min);
  }
  void plug(const std::string& serial) {
    cable(leaf, host);
    count(host, kLinkDowns, 1);
    put_module(leaf, host, serial);
    run_for(1min);
  }

  const End leaf{"leaf1", 2};
  const End host{"gpu1 mlx5_1", 1};
};

TEST_F(FaultLife, AHealthyFabricIsOneLine) {
  EXPECT_EQ(collect([&](const TextSink& sink) { write_faults_text(faults(), false, sink); }),
            "no open fault; 12 links up; last round 1.0 s ago\n");
  EXPECT_EQ(faults().status(), Severity::note);
  time += 5min;
  EXPECT_EQ(faults().status(), Severity::unknown) << "the record is stale";
}

TEST_F(FaultLife, WhatCannotBeJudgedIsNotHealthy) {
  port("gpu2 mlx5_0").error = "no answer";
  run_for(1min);
  EXPECT_EQ(faults().status(), Severity::unknown);
  EXPECT_THAT(summary_text(faults()), HasSubstr("1 port cannot be read"));
}

TEST_F(FaultLife, AnIdleCableStaysOpenAcrossRestartsOfTheRecorder) {
  spoil();
  const std::vector<std::string> at_first = series();
  ASSERT_EQ(at_first.size(), 1);
  run_for(3h);
  restart();
  time += 2h;
  EXPECT_EQ(series(), at_first);
  EXPECT_THAT(fault_rows(), ElementsAre("errors  leaf1 port 2  gpu1 mlx5_1 port 1 PortRcvErrors +400, since "
                                        "00:10, serial MT2101FT0001 (MFS1S00-H020V)"));
  EXPECT_THAT(sweep_table(), HasSubstr("PortRcvErrors +400, since 00:10")) << "a sweep agrees";
  EXPECT_THAT(text({}, 1h, elapsed()), HasSubstr("; pmactl faults also has 1 open fault\n"));
  EXPECT_EQ(drain_list(), "drain gpu1 errors at leaf1 port 2 - gpu1 mlx5_1 port 1\n");
}

TEST_F(FaultLife, ItsSeriesKeepsItsLabels) {
  spoil();
  const std::vector<std::string> at_first = series();
  count(host, kSymbolErrors, 50'000);
  EXPECT_EQ(series(), at_first) << "the other end counts more";
  port("leaf1", 2).lid = Lid{77};
  rename("gpu1 mlx5_1", "gpu1 HCA-2");
  EXPECT_EQ(series(), at_first);
  pull();
  EXPECT_EQ(series(), at_first);
}

TEST_F(FaultLife, AFlapOfAHostsLinkPagesThoughARoundSawItDown) {
  for (const auto& [away, kind] : {std::pair(2min, "errors"), std::pair(20min, "down")}) {
    unplug("leaf1", 2).run_for(away);
    cable(leaf, host).run_for(1min);
    EXPECT_THAT(series(), ElementsAre(HasSubstr(fmt::format("kind=\"{}\"", kind))));
    say(Comment::Kind::resolve);
    run_for(2h);
  }
}

TEST_F(FaultLife, CleanTrafficToTheEndThatCountedClosesIt) {
  spoil();
  run_for(2h);
  carry(host);
  carry(leaf, kWordsOfATerabyte / 2);
  EXPECT_EQ(faults().faults(), 1);
  restart();
  carry(leaf, kWordsOfATerabyte / 2);
  EXPECT_THAT(fault_rows(), IsEmpty());
  EXPECT_THAT(series(), IsEmpty());
  EXPECT_EQ(drain_list(), "resume gpu1 its cable has carried traffic cleanly\n");
  EXPECT_THAT(week(),
              AllOf(StartsWith("ended  00:10-00:11  leaf1 port 2"), HasSubstr("shown clean by traffic at")));
}

TEST_F(FaultLife, TrafficBeforeTheLastErrorsOrWithAStuckCounterShowsNothing) {
  spoil();
  carry(leaf);
  spoil();
  run_for(2h);
  EXPECT_EQ(faults().faults(), 1);
  port("leaf1", 2).counters.saturated.set(kSymbolErrors);
  carry(leaf);
  EXPECT_EQ(faults().faults(), 1);
}

TEST_F(FaultLife, AFaultThatComesBackMustStayAwayForLonger) {
  spoil();
  carry(leaf);
  run_for(3h);
  ASSERT_EQ(faults().faults(), 0);
  spoil();
  carry(leaf);
  run_for(5h);
  EXPECT_EQ(faults().faults(), 1);
  run_for(2h);
  EXPECT_EQ(faults().faults(), 0);
}

TEST_F(FaultLife, ANewCableClosesItAndTheRepairIsNoFault) {
  spoil();
  run_for(3h);
  pull();
  plug("MT2207FT0099");
  EXPECT_THAT(fault_rows(), IsEmpty());
  flap(leaf, host);
  count(leaf, kSymbolErrors, 3);
  for (int minute = 0; minute < 70; ++minute) ASSERT_THAT(series(), IsEmpty()) << minute;
  EXPECT_THAT(week(), AllOf(StartsWith("ended "), HasSubstr("new cable at 03-01 03:17"),
                            HasSubstr("\n1 fault on the fabric's")));
  EXPECT_EQ(explained({}, 2h, elapsed()).status(), Severity::note) << "the window has the repair alone";
  EXPECT_THAT(text({"gpu1", "gpu2"}, 5min, 20min),
              lab::starts_with_whole("00:10-00:11  leaf1 port 2 - gpu1 mlx5_1 port 1  PortRcvErrors +400"));
}

TEST_F(FaultLife, TheOldCablesErrorsDoNotCountAgainstTheNewOne) {
  spoil();
  flap(leaf, host);
  put_module(leaf, host, "MT2207FT0099");
  run_for(5min);
  const Millis start = elapsed();
  count(leaf, kRcvErrors, 1);
  EXPECT_THAT(run_for(2min), IsEmpty());
  EXPECT_EQ(explained(hosts({"gpu1", "gpu2"}), start, elapsed()).status(), Severity::note);
}

TEST_F(FaultLife, TheSameCableBackInStaysOpen) {
  spoil();
  pull();
  plug("MT2101FT0001");
  run_for(2h);
  EXPECT_EQ(faults().faults(), 1);
  EXPECT_THAT(week(), StartsWith("1 fault  leaf1 port 2"));
}

TEST_F(FaultLife, ErrorsAfterANewCableBlameThePort) {
  spoil();
  pull();
  plug("MT2207FT0099");
  count(leaf, kRcvErrors, 30);
  run_for(1min);
  EXPECT_THAT(fault_rows(), ElementsAre(AllOf(HasSubstr("PortRcvErrors +30, again after a new cable"),
                                              HasSubstr("MT2207FT0099"))));
  EXPECT_THAT(collect([&](const TextSink& sink) { write_faults_text(faults(), false, sink); }),
              HasSubstr("suspect a port"));
  EXPECT_THAT(week(), HasSubstr("again after a new cable"));
}

TEST_F(FaultLife, ADeadCableKeepsItsSerialNumberAndAnotherPortClosesIt) {
  put_module(leaf, host, "MT2101FT0001");
  settings.phy = PhyReach::all;
  restart();
  run_for(2min);
  modules.clear();
  pull();
  EXPECT_THAT(fault_rows(), ElementsAre(AllOf(HasSubstr("link is down"),
                                              HasSubstr("serial MT2101FT0001 (MFS1S00-H020V)"))));
  cable({"leaf1", 9}, host);
  run_for(1min);
  EXPECT_THAT(fault_rows(), IsEmpty());
  EXPECT_EQ(drain_list(), "resume gpu1 it was recabled\n");
}

TEST_F(FaultLife, ABadCableIsNotMendedByAnotherPort) {
  spoil();
  const std::vector<std::string> at_first = series();
  pull();
  modules.erase(leaf);
  port("leaf1", 9).counters.values[kRcvData] = 9 * kWordsOfATerabyte;
  cable({"leaf1", 9}, host);
  run_for(2h);
  EXPECT_EQ(drain_list(), "drain gpu1 errors at leaf1 port 9 - gpu1 mlx5_1 port 1\n");
  restart();
  EXPECT_EQ(series(), at_first);
  EXPECT_THAT(week(), AllOf(StartsWith("ended "), HasSubstr("pmactl faults also has 1 open fault")));
  carry_a_terabyte();
  run_for(1min);
  EXPECT_THAT(drain_list(), StartsWith("resume gpu1 "));
}

TEST_F(FaultLife, ForgetCableClosesIt) {
  spoil();
  run_for(2h);
  ask_to_forget(file, {ref("leaf1", 2)});
  EXPECT_THAT(series(), IsEmpty());
  EXPECT_THAT(week(), AllOf(StartsWith("ended "), HasSubstr("forgotten at")));
}

TEST_F(FaultLife, AHostThatIsOffIsOpenUntilItIsBack) {
  unplug("gpu1 mlx5_0").unplug("gpu1 mlx5_1");
  run_for(3h);
  EXPECT_THAT(fault_rows(), ElementsAre("outage  gpu1  -  gone from the fabric, with 2 links, since 00:10"));
  for (const int rail : {0, 1}) {
    cable({fmt::format("gpu1 mlx5_{}", rail), 1}, {fmt::format("leaf{}", rail), 2});
    port(fmt::format("gpu1 mlx5_{}", rail)).counters.values = {};
  }
  run_for(1min);
  EXPECT_THAT(fault_rows(), IsEmpty());
  EXPECT_EQ(drain_list(), "resume gpu1 its links are back\n");
}

TEST_F(FaultLife, ADeadLeafDrainsItsHostsAndASecondSwitchIsANewFault) {
  unplug("leaf1");
  const std::vector<std::string> of_leaf = series();
  EXPECT_EQ(drain_list(), "drain gpu[0-3] leaf1 is gone\n");
  say(Comment::Kind::ack, 24h);
  EXPECT_THAT(series(), IsEmpty());
  unplug("spine1");
  EXPECT_THAT(series(), ElementsAre(AllOf(HasSubstr("spine1"), Not(of_leaf.at(0)))));
}

TEST_F(FaultLife, NothingClosesOrReturnsWhileDiscoveryFails) {
  unplug("leaf1");
  const std::vector<std::string> at_first = series();
  why_not_discovered = "no answer";
  run_for(2h);
  EXPECT_EQ(series(), at_first);
}

TEST_F(FaultLife, APlannedCableThatIsPluggedInAtLastNeedsNoEvidence) {
  use_plan(table() + "leaf0,30,spine0,30\n");
  run_for(2min);
  EXPECT_EQ(faults().faults(), 1);
  cable({"leaf0", 30}, {"spine0", 30});
  run_for(2min);
  EXPECT_THAT(fault_rows(), IsEmpty());
}

TEST_F(FaultLife, ANewFileKeepsTheOpenFaultsAndTheComments) {
  spoil();
  say(Comment::Kind::ack, 24h);
  run_for(2h);
  lab::fs::remove(file);
  run_for(2min);
  EXPECT_THAT(fault_rows(), ElementsAre(StartsWith("(known)  leaf1 port 2")));
}

TEST_F(FaultLife, DamageToAnyValueOfAStoredFaultOrCommentIsAnErrorOrHarmless) {
  spoil();
  unplug("spine1").run_for(20min);
  say(Comment::Kind::ack, 24h);
  restart();
  Database database(file, SQLITE_OPEN_READWRITE);
  size_t refused = 0;
  for (const auto& [table, column] :
       {std::pair("faults", "facts"), std::pair("comments", "about"), std::pair("readings", "reading")}) {
    std::vector<std::string> paths;
    auto row =
        database.prepare(fmt::format("SELECT DISTINCT fullkey FROM {0}, json_tree({0}.{1})", table, column));
    while (row.next()) paths.push_back(row.text(0));
    for (const std::string& path : paths) {
      database.execute("BEGIN");
      database
          .prepare(fmt::format("UPDATE {0} SET {1} = json_replace({1}, ?, 'a damaged value of some length')",
                               table, column))
          .run(path);
      try {
        collect([&](const TextSink& sink) {
          write_faults_json(report_of_faults(read_fault_facts(database), time, utc), sink);
        });
        for (auto reading = database.prepare("SELECT reading FROM readings"); reading.next();)
          SavedReading::decode(reading.text(0));
      } catch (const SqliteError& error) {
        refused += error.means_damage() ? 1 : 0;
      }
      database.execute("ROLLBACK");
    }
  }
  EXPECT_GT(refused, 100);
}

TEST_F(FaultLife, AHostsNameCannotDrainOthers) {
  rename("gpu1 mlx5_1", "gpu[0-3] mlx5_1").rename("gpu2 mlx5_1", "gpu2.example.org mlx5_1");
  spoil();
  count({"leaf1", 3}, kRcvErrors, 400);
  run_for(1min);
  EXPECT_EQ(drain_list(), "drain gpu2 errors at leaf1 port 3 - gpu2.example.org mlx5_1 port 1\n");
  EXPECT_THAT(write_hosts_to_drain(faults(), [](std::string_view) {}), ElementsAre("gpu[0-3]"));
}

}  // namespace
}  // namespace pmad
