// What `pmactl explain` says of a record.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "topology/slurm_job.hpp"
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
  const std::string all = text({"gpu1", "gpu3", "gpu5"}, 0h, now - kMidnight);
  EXPECT_THAT(
      all,
      ContainsRegex("00:09-00:10 +spine2 port 1 - leaf1 port 4 +PortRcvErrors \\+400 +on a shortest path\n"));
  EXPECT_THAT(all, ContainsRegex("routed: 2 of 3 hosts\n +second time in 30 days\n"));
  EXPECT_THAT(all,
              ContainsRegex("gpu3 mlx5_0 port 1 - leaf2 port 1 +PortRcvErrors \\+400 +a host's own cable\n"));
  EXPECT_THAT(all, HasSubstr("note  02:11-02:12  routes changed to 1 of 3 hosts\n"));
  EXPECT_THAT(all, HasSubstr("note  02:11-02:12  the subnet manager moved to leaf2\n"));
  EXPECT_THAT(text({"gpu1", "gpu5"}, 0h, now - kMidnight), Not(HasSubstr("routes changed")));
}

TEST_F(Explain, AHostIsAllItsAdaptersAndOneHostUsesNoUplink) {
  cable("gpu1 mlx5_1", 1, "leaf3", 5);
  cable("gpu10 mlx5_0", 1, "leaf3", 6);
  run_for(10min);
  EXPECT_THAT(text({"gpu1"}, 0h, 9min), StartsWith("no fault on the 2 links"));
  const NodeNames names{{port("gpu2 mlx5_0").self.node->guid, "login1 ib0"}};
  EXPECT_EQ(
      explained({.window = {kMidnight, now}, .hosts = {"login1"}, .mapped_names = names}).link_ends.size(),
      1);
}

TEST_F(Explain, WhatWasNotRecordedIsNamed) {
  run_for(11min);
  now += 30min;
  restart_recorder();
  run_for(10min);
  port("spine1", 1).error = "no answer";
  run_for(10min);
  EXPECT_TRUE(explained({{kMidnight, kMidnight + 10min}, {"gpu1", "gpu3"}}).is_complete());
  EXPECT_TRUE(explained({{kMidnight + 51min, now}, {"gpu1", "gpu2"}}).is_complete());
  EXPECT_FALSE(explained({{kMidnight + 51min, now}, {"gpu1", "gpu3"}}).is_complete());
  EXPECT_FALSE(explained({{kMidnight, kMidnight + 10min}, {"gpu1", "gpu8"}}).is_complete());
  EXPECT_EQ(text({"gpu1", "gpu3", "gpu8", "gpu9"}, 0h, 1h),
            "unknown  00:10-00:41  not recorded\n"
            "unknown               leaf1 port 3 - spine1 port 1: not read for part of the time\n"
            "no fault on the 6 links that these hosts may use; 31 min of 60 min was not recorded; "
            "1 link cannot be judged in full\n"
            "not in the record at that time: gpu[8-9]\n");
}

TEST_F(Explain, ALinkThatDiedIsAFaultOnlyForThoseWhoCouldUseIt) {
  run_for(10min);
  unplug("leaf1", 3);
  run_for(50min);
  EXPECT_THAT(text({"gpu1", "gpu3"}, 0h, 30min),
              ContainsRegex("^since 00:09 +leaf1 port 3 - spine1 port 1 +the link is down +routed"));
  EXPECT_THAT(text({"gpu1", "gpu3"}, 20min, 40min), StartsWith("no fault on the 5 links"));
}

TEST_F(Explain, AHostThatRestartedAndCongestionAreNotesAndAFlapIsAFault) {
  run_for(10min);
  unplug("leaf1", 1);
  counter("leaf1", 1, kLinkDowns) += 1;
  const FabricPort switch_end = port("leaf1", 1);
  run_for(5min);
  cable("gpu1 mlx5_0", 1, "leaf1", 1);
  port("leaf1", 1).counters = switch_end.counters;
  counter("gpu1 mlx5_0", 1, kXmitData) = 5;
  for (int round = 0; round < 3; ++round) {
    counter("leaf1", 3, kXmitWait) += 18'750'000'000;
    run_for(1min);
  }
  run_for(10min);
  const std::string notes = text({"gpu1", "gpu3"}, 0h, 25min);
  EXPECT_THAT(notes, HasSubstr("gpu1 mlx5_0 restarted\n"));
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
              HasSubstr("LinkDownedCounter +1 at both ends  a host's own cable\n"));
}

TEST_F(Explain, RanksTheFabricsCablesAndTellsTheStoryOfOne) {
  run_for(10min);
  burst("leaf3", 3);
  for (int time = 0; time < 3; ++time) {
    burst("leaf2", 4);
    run_for(2h);
  }
  port("leaf1", 4).link = port("spine2", 1).link = LinkInfo{PortState::active, LinkRate{2, Speed::hdr}};
  run_for(10min);
  EXPECT_THAT(
      text({}, 0h, now - kMidnight),
      ContainsRegex("^1 fault +leaf1 port 4 - spine2 port 1 +2X HDR, was 4X HDR +since 06:13\n"
                    "3 faults +leaf2 port 4 - spine2 port 2 +PortRcvErrors \\+400 +last at 04:12-04:13\n"
                    "1 fault +leaf3 port 3 [^\n]*\n"
                    "5 faults on the fabric's 12 links"));

  const Explanation story = explained({.window = {kMidnight, now}, .port = port("spine2", 1).key()});
  EXPECT_THAT(
      explanation_text(story, utc, false),
      HasSubstr("  00:00        spine2 port 1 - leaf1 port 4: active, 4X HDR, LID 5\nnote  06:13-06:14  "
                "spine2 port 1 - leaf1 port 4: active, 2X HDR, LID 5\n1 fault on this port's cable"));
  std::string line;
  write_explanation_json(story, "", [&](std::string_view piece) { line += piece; });
  const Json json = Json::parse(line);
  EXPECT_EQ(json["cables"][0]["faults"][0]["findings"][0]["expected_rate"], "4X HDR");
  EXPECT_EQ(json["events"].back()["link"]["rate"], "2X HDR");
}

TEST_F(Explain, ANameStaysText) {
  cable("gpu7 \x1b[2J", 1, "leaf3", 5);
  run_for(10min);
  burst("leaf3", 5);
  EXPECT_THAT(text({"gpu7"}, 0h, 10min), HasSubstr("gpu7 \\x1b[2J port 1"));
}

TEST_F(Explain, ARouteEndsAtALoopOrAHole) {
  const auto last_line = [&] {
    const std::string all = route_text(
        {{trace_path(ports, routes, port("gpu1 mlx5_0"), port("gpu3 mlx5_0"), port("gpu3 mlx5_0").lid)}});
    return all.substr(all.rfind('\n', all.size() - 2) + 3);
  };
  EXPECT_THAT(last_line(), ContainsRegex("^leaf2 port 1 +-> +gpu3 mlx5_0 port 1 +4X HDR"));
  route("spine1", "gpu3 mlx5_0", 1);
  EXPECT_EQ(last_line(), "a loop in the tables: the route comes back to leaf1\n");
  EXPECT_EQ(links_used(ports, routes, {{&port("gpu1 mlx5_0")}, {&port("gpu3 mlx5_0")}}).size(), 12);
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

}  // namespace
}  // namespace pmad
