// Acks, downtimes, repairs and rates that are right, and one line for one event.
#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "unit/record/followed_tree.hpp"

namespace pmad {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;
using testing::StartsWith;
using enum Comment::Kind;

class OperatorComments : public testing::Test, public FollowedTree {
 protected:
  void count_for(Millis span, uint64_t each_minute) {
    for (const WallTime end = time + span; time < end; run_for(1min)) count(uplink, kRcvErrors, each_minute);
  }

  void stop_spine1() {
    unplug("spine1");
    for (const char* leaf : {"leaf0", "leaf1"}) {
      count({leaf, 22}, kLinkDowns, 1);
      count({leaf, 22}, kSymbolErrors, 5000);
    }
  }
  void start_spine1(uint8_t links = 2) {
    for (uint8_t number = 1; number <= links; ++number) {
      cable({fmt::format("leaf{}", number - 1), 22}, {"spine1", number});
      port("spine1", number).counters.values = {};
    }
  }

  void switch_host(uint8_t host, bool on) {
    for (const int rail : {0, 1}) {
      const End adapter{fmt::format("gpu{} mlx5_{}", host, rail), 1};
      const End leaf{fmt::format("leaf{}", rail), host + 1};
      on ? cable(adapter, leaf) : unplug(adapter.first);
      if (on) port(adapter.first).counters.values = {};
      if (!on) count(leaf, kLinkDowns, 1);
      if (!on) count(leaf, kRcvErrors, 200);
    }
  }

  void expect_no_alert_for(Millis span) {
    for (const WallTime end = time + span; time < end;) ASSERT_THAT(series(), IsEmpty()) << elapsed() / 1min;
  }
  Report job(Millis since = 5min) const { return explained(hosts({"gpu1", "gpu2"}), since, elapsed()); }

  const End uplink{"leaf1", 22};
  const End spine{"spine1", 2};
  const End host_port{"leaf1", 2};
};

TEST_F(OperatorComments, AnAckHoldsAtOnceAndUntilItsDate) {
  count(host_port, kRcvErrors, 400);
  const std::vector<std::string> open = series();
  say(ack, 3h);
  EXPECT_THAT(fault_rows(), ElementsAre(AllOf(StartsWith("(known)"),
                                              HasSubstr("known until 03-01 03:11 (ops: ticket 17)"))));
  EXPECT_EQ(faults().status(), Severity::note);
  EXPECT_THAT(drain_list(), StartsWith("drain gpu1 ")) << "the cable is as bad as before";
  EXPECT_THAT(series("cable_fault_known"), SizeIs(1));
  EXPECT_THAT(series("port_known"), ElementsAre(HasSubstr(to_string(ref("gpu1 mlx5_1").guid))));
  expect_no_alert_for(177min);
  EXPECT_EQ(job().status(), Severity::fault);
  EXPECT_EQ(series(), open);
}

TEST_F(OperatorComments, AnAckOutlastsSteadyErrorsAndEndsAtTenTimesAsMany) {
  count_for(2min, 100);
  say(ack, 24h);
  count_for(3h, 100);
  restart();
  time += 20h / 2;
  count_for(1min, 60'000);
  count_for(2h, 300);
  EXPECT_THAT(series(), IsEmpty());
  count_for(1min, 3000);
  EXPECT_THAT(series(), SizeIs(1));
  say(ack, 24h);
  count_for(10min, 3000);
  EXPECT_THAT(series(), IsEmpty()) << "a new ack starts from there";
}

TEST_F(OperatorComments, AnAckEndsWhenABurstBecomesSteadyOrTheLinkFlaps) {
  count_for(1min, 400);
  say(ack, 24h);
  run_for(2h);
  count_for(12min, 400);
  EXPECT_THAT(series(), SizeIs(1));
  say(ack, 24h);
  flap(uplink, spine);
  EXPECT_THAT(series(), SizeIs(1));
}

TEST_F(OperatorComments, AnAckOutlastsARepairButNotADeadUplink) {
  count_for(1min, 400);
  say(ack, 24h);
  unplug("leaf1", 22);
  count(uplink, kSymbolErrors, 60'000);
  expect_no_alert_for(29min);
  run_for(2min);
  EXPECT_THAT(series(), SizeIs(1));
}

TEST_F(OperatorComments, EachCanBeTakenBack) {
  count_for(1min, 400);
  for (const Comment::Kind kind : {ack, resolve}) {
    const Comment comment = say(kind, 24h);
    expect_no_alert_for(2h);
    take_back(comment);
    EXPECT_EQ(faults().faults(), 1);
    EXPECT_THAT(series(), SizeIs(1));
  }
}

TEST_F(OperatorComments, AMendedCableOpensAgainOnlyForNewErrors) {
  count_for(5min, 400);
  flap(uplink, spine);
  say(resolve);
  EXPECT_THAT(fault_rows(), IsEmpty());
  expect_no_alert_for(5min);
  count_for(1min, 2);
  expect_no_alert_for(5min);
  EXPECT_THAT(week(), AllOf(StartsWith("ended "), HasSubstr("mended at 03-01 00:16")));
  count_for(1min, 20);
  EXPECT_THAT(fault_rows(),
              ElementsAre(AllOf(HasSubstr("PortRcvErrors +22 within an hour"), Not(HasSubstr("new cable")))));
}

TEST_F(OperatorComments, ALinkThatIsStillDownIsNotMended) {
  unplug("leaf1", 22);
  run_for(10min);
  say(resolve);
  EXPECT_THAT(series(), SizeIs(1));
  cable(uplink, spine);
  expect_no_alert_for(5min);
}

TEST_F(OperatorComments, OutagesInADowntimeAreNotesAndAJobIsStillTold) {
  downtime({"spine1"}, {time + 1s, time + 1h});
  stop_spine1();
  expect_no_alert_for(12min);
  EXPECT_THAT(fault_rows(),
              ElementsAre(AllOf(StartsWith("(downtime)  spine1"), HasSubstr("downtime until 03-01 01:10"))));
  start_spine1();
  expect_no_alert_for(2h);
  EXPECT_THAT(series("cable_fault_ended"), IsEmpty());
  EXPECT_EQ(week(),
            "note  00:10-01:10  downtime of spine1 (ops: ticket 17)\n"
            "note  spine1: was gone from the fabric, with 2 links, in a downtime, 00:10-00:23\n"
            "no fault on the fabric's 12 links; all of the time was recorded\n");
  EXPECT_THAT(text_of(job()),
              StartsWith("00:10-00:23  spine1  was gone from the fabric, with 2 links, in a downtime"));
}

TEST_F(OperatorComments, WhatIsNotBackAsItWasIsAFaultAtTheEnd) {
  downtime({"spine1"}, {time + 1s, time + 3h});
  stop_spine1();
  run_for(10min);
  start_spine1(1);
  run_at({"leaf0", 22}, {2, Speed::hdr});
  expect_no_alert_for(169min);
  EXPECT_THAT(series(),
              testing::UnorderedElementsAre(HasSubstr("kind=\"down\""), HasSubstr("kind=\"degraded\"")));
  EXPECT_EQ(faults().faults(), 2);
  cable(uplink, spine);
  EXPECT_THAT(series(), SizeIs(2)) << "it came back late, and needs evidence like any other";
}

TEST_F(OperatorComments, ADowntimeExcusesNoErrorsNoOtherNodeAndNothingFromBefore) {
  run_at({"leaf0", 22}, {2, Speed::hdr});
  run_for(1min);
  downtime({"spine1"}, {time + 1s, time + 1h});
  count_for(1min, 400);
  flap({"leaf1", 21}, {"spine0", 2});
  EXPECT_THAT(series(), SizeIs(3));
}

TEST_F(OperatorComments, ADowntimeCanBeSaidAfterwards) {
  const WallTime start = time;
  flap(uplink, spine);
  count(uplink, kSymbolErrors, 5000);
  run_for(3h);
  ASSERT_EQ(faults().faults(), 1);
  const Comment comment = downtime({"spine1"}, {start, start + 10min});
  EXPECT_THAT(fault_rows(), IsEmpty());
  EXPECT_THAT(series(), IsEmpty());
  EXPECT_EQ(explained({}, 0min, elapsed()).status(), Severity::note);
  EXPECT_EQ(job().status(), Severity::fault);
  take_back(comment);
  EXPECT_THAT(series(), SizeIs(1));
}

TEST_F(OperatorComments, ADowntimeSaidAfterwardsExcusesNoLinkThatWasDownAtItsEnd) {
  const WallTime start = time;
  unplug("leaf1", 22).run_for(12min);
  cable(uplink, spine).run_for(2h);
  downtime({"spine1"}, {start, start + 10min});
  EXPECT_EQ(faults().faults(), 1);
}

TEST_F(OperatorComments, AHostInADowntimeIsNeitherDrainedNorReturned) {
  downtime({"gpu1"}, {time + 1s, time + 1h});
  switch_host(1, false);
  expect_no_alert_for(30min);
  EXPECT_EQ(drain_list(), "");
  EXPECT_THAT(series("port_known"), SizeIs(2));
  run_for(31min);
  EXPECT_EQ(drain_list(), "drain gpu1 all links are down\n");
}

TEST_F(OperatorComments, WorkOnASpineDoesNotEndTheAckOfADeadLeaf) {
  unplug("leaf1");
  run_for(10min);
  say(ack, 24h);
  downtime({"spine1"}, {time + 1s, time + 1h});
  unplug("spine1");
  expect_no_alert_for(10min);
  start_spine1(1);
  expect_no_alert_for(2h);
}

class SlowOnPurpose : public OperatorComments {
 protected:
  SlowOnPurpose() {
    cable({"store1 mlx5_0", 1}, store_port).run_at(store_port, kEdr);
    run_for(10min);
  }
  Severity status_of_storage_job() const {
    return explained(hosts({"gpu1", "store1"}), 13min, 18min).status();
  }
  Comment accept(const End& end, const std::string& far) {
    Comment comment = say(rate);
    comment.ends = {{node(end.first).guid, end.second}, {node(far).guid, 1}};
    comment.rate = kEdr;
    return store(comment);
  }

  static constexpr LinkRate kEdr{4, Speed::edr};
  const End store_port{"leaf1", 9};
};

TEST_F(SlowOnPurpose, TheOperatorSaysSo) {
  ASSERT_EQ(status_of_storage_job(), Severity::fault);
  accept(store_port, "store1 mlx5_0");
  EXPECT_THAT(fault_rows(), IsEmpty());
  EXPECT_EQ(status_of_storage_job(), Severity::note);
  expect_no_alert_for(5min);
  run_at(store_port, {1, Speed::edr});
  EXPECT_THAT(series(), SizeIs(1)) << "that rate was not accepted";
}

TEST_F(SlowOnPurpose, ThePlanSaysSo) {
  use_plan("Node A,Port A,Node B,Port B,Rate\nleaf1,9,store1 mlx5_0,1,100\n");
  expect_no_alert_for(5min);
  EXPECT_EQ(status_of_storage_job(), Severity::note);
}

TEST_F(SlowOnPurpose, OnlyWhileThePlanSaysSo) {
  use_plan("Node A,Port A,Node B,Port B,Rate\nleaf1,9,store1 mlx5_0,1,100\n");
  run_for(5min);
  use_plan("Node A,Port A,Node B,Port B\nleaf1,9,store1 mlx5_0,1\n");
  EXPECT_THAT(series(), SizeIs(1));
}

TEST_F(SlowOnPurpose, ALinkThatWasFasterStaysAFaultOfThePast) {
  run_at(host_port, kEdr);
  run_for(10min);
  accept(host_port, "gpu1 mlx5_1");
  use_plan("Node A,Port A,Node B,Port B,Rate\nleaf1,9,store1 mlx5_0,1,100\nleaf1,2,gpu1 mlx5_1,1,100\n");
  expect_no_alert_for(10min);
  EXPECT_EQ(job(22min).status(), Severity::fault);
  EXPECT_EQ(job(32min).status(), Severity::note);
}

using OneEvent = OperatorComments;

TEST_F(OneEvent, HostsThatRestartTogether) {
  for (uint8_t host = 0; host < 4; ++host) {
    switch_host(host, false);
    run_for(1min);
  }
  const Report off = round();
  EXPECT_EQ(collect([&](const TextSink& sink) { write_unread(off, sink); }),
            "missing: 8 nodes in the outage of gpu[0-3]\n");
  EXPECT_THAT(sweep_table(),
              testing::ContainsRegex(
                  "CAUSE\noutage  gpu.0-3.  -  gone from the fabric, with 8 links, +since 00:10\n"));
  EXPECT_THAT(fault_rows(), ElementsAre(StartsWith("outage  gpu[0-3]")));
  EXPECT_EQ(drain_list(), "drain gpu[0-3] all links are down\n");
  for (uint8_t host = 0; host < 4; ++host) switch_host(host, true);
  run_for(10min);
  EXPECT_EQ(week(),
            "note  gpu[0-3] restarted, 00:10 to 00:17\nno fault on the fabric's 12 links; all of the time "
            "was recorded\n");
  EXPECT_THAT(sweep_table(), HasSubstr("CAUSE\n(restarted) gpu[0-3] restarted, 00:10 to 00:17\n"));
  EXPECT_THAT(
      text({"gpu0", "gpu1", "gpu2"}, 5min, elapsed()),
      StartsWith("00:10-00:17  gpu[0-2]  restarted, and took down 6 links  a host's own cable\n3 faults"));
}

TEST_F(OneEvent, LeavesThatLackAnUplink) {
  stop_spine1();
  run_for(20min);
  EXPECT_EQ(text_of(job(20min)),
            "note  00:20  leaf[0-1] had 1 of the usual 2 uplinks\n"
            "no fault on the 6 links that these hosts may use; all of the time was recorded\n");
}

}  // namespace
}  // namespace pmad
