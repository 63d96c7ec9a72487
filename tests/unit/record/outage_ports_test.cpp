// The metric by which the hosts' alerts leave a switch's outage to the recorder.
#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "unit/record/followed_tree.hpp"

namespace pmad {
namespace {

using testing::Contains;
using testing::ContainsRegex;
using testing::IsEmpty;
using testing::UnorderedElementsAreArray;

class OutagePorts : public testing::Test, public FollowedTree {
 protected:
  static std::string rail(int host) { return fmt::format("gpu{} mlx5_1", host); }

  // Its neighbours count a link-down, and its own counters begin again.
  void restart_leaf1() {
    const auto link = [&](uint8_t number, const End& far) {
      cable({"leaf1", number}, far);
      port("leaf1", number).counters.values = {};
      count(far, kLinkDowns, 1);
    };
    for (uint8_t host = 0; host < 4; ++host) link(host + 1, {rail(host), 1});
    link(21, {"spine0", 2});
    link(22, {"spine1", 2});
  }

  void expect_ports_of_leaf1(int value) {
    std::vector<testing::Matcher<std::string>> ports;
    for (const int host : {0, 1, 2, 3}) {
      ports.push_back(
          ContainsRegex(fmt::format(R"([{{]guid="{}",cause="[^"]*leaf1[^"]*",cause_guid="{}".* {}$)",
                                    to_string(ref(rail(host)).guid), to_string(ref("leaf1").guid), value)));
    }
    EXPECT_THAT(series("outage_port"), UnorderedElementsAreArray(ports));
  }
};

TEST_F(OutagePorts, AreOneWhileALeafIsGoneAndZeroForAnHourAfter) {
  EXPECT_THAT(series("outage_port"), IsEmpty());
  unplug("leaf1");
  expect_ports_of_leaf1(1);
  run_for(2h);
  expect_ports_of_leaf1(1);
  restart_leaf1();
  expect_ports_of_leaf1(0);
  run_for(55min);
  expect_ports_of_leaf1(0);
  run_for(10min);
  EXPECT_THAT(series("outage_port"), IsEmpty());
}

TEST_F(OutagePorts, ShowARestartBetweenTwoRounds) {
  restart_leaf1();
  expect_ports_of_leaf1(0);
  EXPECT_THAT(series("cable_fault_ended"), Contains(ContainsRegex(R"(leaf1.*kind="outage",scope="fabric")")));
}

TEST_F(OutagePorts, LeaveOutAHostThatIsOff) {
  unplug("gpu1 mlx5_0").unplug("gpu1 mlx5_1");
  EXPECT_THAT(series(), Contains(ContainsRegex(R"(kind="outage",scope="host")")));
  EXPECT_THAT(series("outage_port"), IsEmpty());
}

}  // namespace
}  // namespace pmad
