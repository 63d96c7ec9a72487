// Cases in the life of a fault that the simulated weeks came upon.
#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "unit/record/followed_tree.hpp"

namespace pmad {
namespace {

class WeekFindings : public testing::Test, public FollowedTree {
 protected:
  WeekFindings() {
    cable(store, store_port);
    run_for(15min);
  }

  const End store{"store1 mlx5_0", 1};  // its host has no other
  const End store_port{"leaf1", 9};
  const End rail{"gpu1 mlx5_1", 1};
  const End rail_port{"leaf1", 2};
};

TEST_F(WeekFindings, AHostWithOneCableThatWasOffForLongLeavesNoFault) {
  count(store, kRcvData, 1'000'000);
  run_for(1min);
  unplug(store.first);
  count(store_port, kLinkDowns, 1);
  count(store_port, kRcvErrors, 200);
  run_for(30min);
  cable(store, store_port);
  port(store.first).counters.values = {};
  run_for(2min);
  EXPECT_THAT(fault_rows(), testing::IsEmpty());
}

TEST_F(WeekFindings, ACableThatIsChangedAsTrafficClosesItsFaultIsANewCable) {
  put_module(rail_port, rail, "MT2101FT0001");
  settings.phy = PhyReach::all;
  restart();
  count(rail_port, kRcvErrors, 400);
  run_for(2h);
  count(rail_port, kRcvData, 300'000'000'000);
  count(rail, kXmitData, 300'000'000'000);
  run_for(1min);
  ASSERT_EQ(faults().faults(), 0);
  modules.clear();
  unplug(rail.first);
  flap(rail_port, rail);
  run_for(5min);
  cable(rail, rail_port);
  put_module(rail_port, rail, "MT2207FT0099");
  run_for(2min);
  EXPECT_THAT(fault_rows(), testing::IsEmpty());
}

TEST_F(WeekFindings, ADowntimeCoversANewAdapterThatHasNoNameYet) {
  downtime({"store1"}, {time + 1s, time + 1h});
  run_for(2min);
  unplug(store.first);
  count(store_port, kLinkDowns, 1);
  run_for(15min);
  replace(store.first)
      .rename(store.first, "MT4123 ConnectX6   Mellanox Technologies")
      .cable(store, store_port);
  set_link(store, {PortState::init, kActive.rate});
  EXPECT_THAT(series(), testing::IsEmpty());
  EXPECT_THAT(fault_rows(), testing::IsEmpty());
}

TEST_F(WeekFindings, WorkInADowntimeStaysANoteOnACableWithAnOpenFault) {
  count(store_port, kRcvErrors, 400);
  run_for(2h);
  downtime({"store1"}, {time + 1s, time + 1h});
  run_for(2min);
  unplug(store.first);
  run_for(2min);
  EXPECT_THAT(fault_rows(), testing::ElementsAre(testing::StartsWith("errors ")));
}

TEST_F(WeekFindings, ARailThatWasDeadThroughARebootStaysOpen) {
  const End other{"gpu1 mlx5_0", 1};
  const End other_port{"leaf0", 2};
  for (const End& end : {rail, other}) count(end, kRcvData, 1'000'000);
  run_for(1min);
  unplug(rail.first);
  count(rail_port, kLinkDowns, 1);
  run_for(30min);
  unplug(other.first);
  count(other_port, kLinkDowns, 1);
  run_for(4min);
  cable(other, other_port);
  for (const End& end : {rail, other}) port(end.first).counters.values = {};
  run_for(4h);
  cable(rail, rail_port);
  run_for(2min);
  EXPECT_THAT(fault_rows(), testing::ElementsAre(testing::HasSubstr("link was down")));
}

TEST_F(WeekFindings, TrafficPastAStuckCounterIsNoEvidenceOnceThatIsCleared) {
  count(rail_port, kRcvErrors, 400);
  run_for(2h);
  port("leaf1", 2).counters.saturated.set(kSymbolErrors);
  run_for(1min);
  count(rail_port, kRcvData, 300'000'000'000);
  count(rail, kXmitData, 300'000'000'000);
  run_for(1min);
  port("leaf1", 2).counters.saturated = {};
  run_for(2min);
  EXPECT_EQ(faults().faults(), 1);
}

TEST_F(WeekFindings, AFaultKeepsItsStartThroughASecondRepair) {
  flap(rail_port, rail);
  for (int repair = 0; repair < 2; ++repair) {
    run_for(2h);
    unplug(rail.first);
    flap(rail_port, rail);
    run_for(5min);
    cable(rail, rail_port);
  }
  run_for(1min);
  const Subject cable = explained({}, 0min, elapsed()).subjects.at(0);
  ASSERT_EQ(cable.faults.size(), 1);
  EXPECT_LT(cable.faults[0].when.since, kMidnight + 1h);
}

}  // namespace
}  // namespace pmad
