// What `pmactl explain` says of a record.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "json/fields.hpp"
#include "site/slurm_job.hpp"
#include "unit/record/recorded_tree.hpp"

namespace pmad {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class Explain : public testing::Test, public RecordedTree {
 protected:
  Explain() { start_recording(); }
  void burst(const std::string& node, uint8_t number) {
    counter(node, number, kRcvErrors) += 400;
    run_for(interval);
  }
};

TEST_F(Explain, NamesTheUplinkForTheJobThatRanThenAndForNoOther) {
  run_for(190min);
  burst("leaf1", 3);
  run_for(30min);
  EXPECT_EQ(text({"gpu1", "gpu3", "gpu5"}, 2h, 3h + 15min),
            "03:09-03:10  leaf1 port 3 - spine1 port 1  PortRcvErrors +400  routed: 3 of 3 hosts\n"
            "1 fault on the 9 links that these hosts may use; all of the time was recorded\n");
  EXPECT_THAT(text({"gpu1", "gpu3"}, 2h, 3h + 9min + 30s), HasSubstr("1 fault"))
      << "it died within the round";
  EXPECT_THAT(text({"gpu1", "gpu3"}, 2h, 3h + 9min), StartsWith("no fault on the 6 links"));
  EXPECT_THAT(text({"gpu1", "gpu3"}, 3h + 10min, 3h + 30min), StartsWith("no fault on the 6 links"));
  EXPECT_THAT(text({"gpu1", "gpu2"}, 2h, 3h + 15min), StartsWith("no fault on the 2 links"));
  EXPECT_THAT(text({"gpu3", "gpu5"}, 2h, 3h + 15min), StartsWith("no fault on the 6 links"));
}

TEST_F(Explain, SaysHowSureEachLinkIsByTheTablesOfThatTime) {
  run_for(10min);
  burst("spine2", 1);
  burst("gpu3 mlx5_0", 1);
  run_for(2h);
  route("leaf1", "gpu3 mlx5_0", 4);
  manager = port("leaf2").lid;
  run_for(10min);
  burst("spine2", 1);
  const std::string all = text({"gpu1", "gpu3", "gpu5"}, 0h, elapsed());
  EXPECT_THAT(
      all,
      ContainsRegex("00:09-00:10 +spine2 port 1 - leaf1 port 4 +PortRcvErrors \\+400 +on a shortest path\n"));
  EXPECT_THAT(all, ContainsRegex("routed: 2 of 3 hosts\n +second time in 30 days\n"));
  EXPECT_THAT(all,
              ContainsRegex("gpu3 mlx5_0 port 1 - leaf2 port 1 +PortRcvErrors \\+400 +a host's own cable\n"));
  EXPECT_THAT(all, HasSubstr("note  02:11-02:12  routes changed to 1 of 3 hosts\n"));
  EXPECT_THAT(all, HasSubstr("note  02:11-02:12  the subnet manager moved to leaf2\n"));
  EXPECT_THAT(text({"gpu1", "gpu5"}, 0h, elapsed()), Not(HasSubstr("routes changed")));
}

TEST_F(Explain, AHostIsAllItsAdaptersAndOneHostUsesNoUplink) {
  cable({"gpu1 mlx5_1", 1}, {"leaf3", 5});
  cable({"gpu10 mlx5_0", 1}, {"leaf3", 6});
  run_for(10min);
  EXPECT_THAT(text({"gpu1"}, 0h, 9min), StartsWith("no fault on the 2 links"));
  const NodeNames names{{node("gpu2 mlx5_0").guid, "login1 ib0"}};
  for (const char* name : {"login1", "gpu2", "GPU2.example.org", "0xb8599f0300a1b203", "4"})
    EXPECT_EQ(explained(hosts({name}), 0h, 9min, names).links.size(), 1) << name;
  rename("gpu3 mlx5_0", "gpu33 mlx5_0").replace("gpu4 mlx5_0").run_for(10min);
  EXPECT_EQ(explained(hosts({"gpu3"}), 0h, 19min).hosts, 1) << "it had that name for a part of the time";
  EXPECT_THAT(text({"gpu4"}, 0h, 19min), HasSubstr(" on the 2 links")) << "the old adapter and the new";
}

TEST_F(Explain, WhatWasNotRecordedIsNamed) {
  run_for(11min);
  time += 30min;
  restart();
  run_for(10min);
  port("spine1", 1).error = "no answer";
  run_for(10min);
  EXPECT_TRUE(explained(hosts({"gpu1", "gpu3"}), 0h, 10min).is_complete());
  EXPECT_TRUE(explained(hosts({"gpu1", "gpu2"}), 51min, 1h).is_complete());
  EXPECT_FALSE(explained(hosts({"gpu1", "gpu3"}), 51min, 1h).is_complete());
  EXPECT_FALSE(explained(hosts({"gpu1", "gpu8"}), 0h, 10min).is_complete());
  EXPECT_EQ(text({"gpu1", "gpu3", "gpu8", "gpu9"}, 0h, 1h),
            "unknown  00:10-00:41  not recorded\n"
            "unknown  spine1 port 1 - leaf1 port 3: not read for part of the time\n"
            "no fault on the 6 links that these hosts may use; 31 min of 60 min was not recorded; "
            "1 link cannot be judged in full\n"
            "not in the record at that time: gpu[8-9]\n");
}

TEST_F(Explain, ALinkThatDiedIsAFaultOnlyForThoseWhoCouldUseIt) {
  run_for(10min);
  unplug("leaf1", 3);
  run_for(50min);
  EXPECT_THAT(text({"gpu1", "gpu3"}, 0h, 30min),
              ContainsRegex("^since 00:09 +leaf1 port 3 - spine1 port 1 +link is down +routed"));
  EXPECT_THAT(text({"gpu1", "gpu3"}, 20min, 40min),
              StartsWith("note  00:20  leaf1 had 1 of the usual 2 uplinks\nno fault on the 5 links"));
}

TEST_F(Explain, ARestartOfAnotherHostAndCongestionAreNotesAndAFlapIsAFault) {
  run_for(10min);
  unplug("leaf1", 1);
  counter("leaf1", 1, kLinkDowns) += 1;
  run_for(5min);
  cable({"gpu1 mlx5_0", 1}, {"leaf1", 1});
  counter("gpu1 mlx5_0", 1, kXmitData) = 5;
  for (int round = 0; round < 3; ++round) {
    counter("leaf1", 3, kXmitWait) += 18'750'000'000;
    run_for(1min);
  }
  run_for(10min);
  EXPECT_THAT(text({}, 0h, 25min), ContainsRegex("gpu1 restarted, 00:09 to 00:15\n.*\nno fault"));
  const std::string notes = text({"gpu2", "gpu3"}, 0h, 25min);
  EXPECT_THAT(
      notes,
      HasSubstr(
          "00:14-00:17  leaf1 port 3 - spine1 port 1: congested, waiting up to 10% of the time; routed"));
  EXPECT_THAT(notes,
              testing::EndsWith(
                  "\nno fault on the 6 links that these hosts may use; all of the time was recorded\n"));

  counter("leaf2", 1, kLinkDowns) += 1;
  counter("gpu3 mlx5_0", 1, kLinkDowns) += 1;
  run_for(5min);
  EXPECT_THAT(text({"gpu1", "gpu3"}, 0h, 30min),
              HasSubstr("link went down at both ends  a host's own cable\n"));
}

TEST_F(Explain, RanksTheFabricsCablesAndTellsTheStoryOfOne) {
  run_for(10min);
  burst("leaf3", 3);
  for (int fault = 0; fault < 3; ++fault) {
    burst("leaf2", 4);
    run_for(2h);
  }
  run_at({"leaf1", 4}, {2, Speed::hdr});
  run_for(10min);
  EXPECT_THAT(
      text({}, 0h, elapsed()),
      ContainsRegex(
          "^1 fault +leaf1 port 4 - spine2 port 1 +runs at 100 Gb/s \\(2X HDR\\), was 200 +since 06:13\n"
          "3 faults +leaf2 port 4 - spine2 port 2 +PortRcvErrors \\+400 +last at 04:12-04:13\n"
          "1 fault +leaf3 port 3 [^\n]*\n"
          "5 faults on the fabric's 12 links"));

  const Report story = explained({ScopeKind::cable, {"spine2"}, 1}, 0h, elapsed());
  EXPECT_THAT(text_of(story),
              HasSubstr("  00:00  spine2 port 1 - leaf1 port 4: active, 4X HDR, LID 5\nnote  06:13-06:14  "
                        "spine2 port 1 - leaf1 port 4: active, 2X HDR, LID 5\n1 fault on this port's cable"));
  const Json json = Json::parse(collect([&](const TextSink& sink) { write_explain_json(story, "", sink); }));
  EXPECT_EQ(json["cables"][0]["faults"][0]["findings"][0]["expected_rate"], "4X HDR");
  EXPECT_EQ(json["events"].back()["link"]["rate"], "2X HDR");
}

TEST_F(Explain, ANameStaysText) {
  cable({"gpu7 \x1b[2J", 1}, {"leaf3", 5});
  run_for(10min);
  burst("leaf3", 5);
  EXPECT_THAT(text({"gpu7"}, 0h, 10min), HasSubstr("gpu7 \\x1b[2J port 1"));
}

TEST_F(Explain, ARouteEndsAtALoopOrAHole) {
  settings.scope = {ScopeKind::paths, {"gpu1", "gpu3"}};
  const auto last_line = [&] {
    const std::string all = brief(collect([&](const TextSink& sink) { write_route_text(round(), sink); }));
    const size_t way_back = all.find("\ngpu3 mlx5_0 port 1 to ");
    const size_t start = all.rfind('\n', way_back - 1) + 3;
    return all.substr(start, way_back + 1 - start);
  };
  EXPECT_THAT(last_line(), ContainsRegex("^leaf2 port 1 +-> +gpu3 mlx5_0 port 1 +4X HDR"));
  route("spine1", "gpu3 mlx5_0", 1);
  EXPECT_EQ(last_line(), "a loop in the tables: the route comes back to leaf1\n");
  EXPECT_THAT(text({"gpu1", "gpu3"}, 0h, 1min), HasSubstr("no fault on the 6 links"));
  route("spine1", "gpu3 mlx5_0", kNoRoute);
  EXPECT_EQ(last_line(), "a hole in the tables: spine1 has no route to LID 6\n");
  route("leaf1", "gpu3 mlx5_0", 2);
  EXPECT_THAT(last_line(), StartsWith("the route ends at gpu2 mlx5_0"));
  routes.tables.clear();
  EXPECT_EQ(last_line(), "what lies beyond leaf1 could not be read\n");
}

// The lines are from sacct 22.05.8 with slurmdbd, asked as sacct_command() asks.
TEST(Sacct, GivesTheHostsAndTimesOfAJob) {
  const auto ended = parse_sacct("1|1798580798|1798580802|gpu[001-004,007]\n", "1").at(0);
  EXPECT_THAT(ended.hosts, ElementsAre("gpu001", "gpu002", "gpu003", "gpu004", "gpu007"));
  EXPECT_EQ(ended.start.time_since_epoch(), 1798580798s);
  EXPECT_EQ(ended.end, ended.start + 4s);
  EXPECT_EQ(parse_sacct("1|1798581218|Unknown|gpu[007-008]\n", "1").at(0).end, std::nullopt);
  const auto parts =
      parse_sacct("2+0|1798581218|1798581221|gpu[001-002]\n2+1|1798581218|1798581221|gpu[003-005]\n", "2");
  ASSERT_EQ(parts.size(), 1);
  EXPECT_EQ(parts[0].hosts.size(), 5);

  const auto fails_with = [](const char* text) {
    return testing::ThrowsMessage<std::runtime_error>(HasSubstr(text));
  };
  EXPECT_THAT([] { parse_sacct("4|Unknown|Unknown|None assigned\n", "4"); }, fails_with("job 4 has not run"));
  EXPECT_THAT([] { parse_sacct("4|None|1798580875|None assigned\n", "4"); }, fails_with("job 4 has not run"));
  EXPECT_THAT([] { parse_sacct("", "99"); }, fails_with("knows no job 99"));
  EXPECT_THAT([] { sacct_command("1; true"); }, fails_with("takes a job's ID"));
}

std::vector<std::string> runs_in(std::string_view output) {
  std::vector<std::string> runs;
  for (const JobRun& run : parse_sacct(output, "2"))
    runs.push_back(fmt::format("{} {}", run.id, run.start.time_since_epoch().count() % 1000));
  return runs;
}

// From the same sacct, whose controller was made to count from 1 again. The older jobs are moved back by
// days.
TEST(Sacct, OlderJobsWithTheSameIdAreLeftOutAndEveryRunOfTheLatestStays) {
  EXPECT_THAT(runs_in("1|1797759528|1797759530|gpu001|1797759527\n"
                      "1|1798759553|1798759562|gpu001|1798759553\n"
                      "1|1798759578|1798759599|gpu001|1798759565\n"),
              ElementsAre("1 553", "1 578"));
  EXPECT_THAT(runs_in("2_0|1797759531|1797759532|gpu001|1797759527\n"
                      "2_4|1797759539|1797759540|gpu001|1797759527\n"
                      "2_0|1798759565|1798759574|gpu001|1798759553\n"
                      "2_1|1798759599|1798759636|gpu001|1798759553\n"
                      "2_0|1798759619|1798759639|gpu001|1798759574\n"
                      "2_1|1798759660|Unknown|gpu001|1798759636\n"),
              ElementsAre("2_0 565", "2_1 599", "2_0 619", "2_1 660"));
  EXPECT_THAT(
      [] {
        runs_in(
            "2_1|1797759533|1797759534|gpu001|1797759527\n"
            "4|Unknown|Unknown|None assigned|1798759557\n");
      },
      testing::ThrowsMessage<std::runtime_error>(HasSubstr("has not run")));
}

TEST(Sacct, ATaskThatIsRequeuedAfterTheArrayHasEndedHidesNoOther) {
  EXPECT_THAT(
      runs_in("2_0|1798000001|1798000100|gpu001|1798000000\n2_1|1798000002|1798000100|gpu002|1798000000\n"
              "2_0|1798000403|1798000500|gpu001|1798000390\n"),
      ElementsAre("2_0 1", "2_1 2", "2_0 403"));
}

TEST(Sacct, ALongWaitInTheQueueJoinsRunsAndAnOldJobWithoutAnEndDoesNot) {
  for (const char* old : {"1767000100|gpu009|1767000000", "Unknown|gpu009|1767000000"}) {
    EXPECT_THAT(runs_in(fmt::format("2|1767000001|{}\n2|1798000002|1798000900|gpu001|1797000000\n"
                                    "2|1798900003|1798900900|gpu002|1798000960\n",
                                    old)),
                ElementsAre("2 2", "2 3"));
  }
}

}  // namespace
}  // namespace pmad
