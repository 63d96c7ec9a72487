// On the shipped pmactl: everyday events and faults that look alike in the counters.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cstdint>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "harness/ibsim.hpp"

namespace lab {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

constexpr uint64_t kDayOfTraffic = 50'000'000'000'000;

std::string switch_called(std::string_view name) { return fmt::format("MF0;{}:MQM8700/U1", name); }
std::string leaf_of(int rail) { return switch_called(fmt::format("leaf{}", rail)); }
std::string adapter_of(int host, int rail) { return fmt::format("gpu{} mlx5_{}", host, rail); }

// gpuN has mlx5_R in port N of leafR, and ports 11 and 12 of each leaf lead to two spines. Commands run on
// gpu1. Four storage servers run at EDR, and so does the adapter that is named.
std::string three_rails(std::string_view slow = "") {
  std::string hosts;
  std::string switches;
  std::vector<std::string> spines(2);
  const auto line = [](int port, const std::string& to, int its_port, bool is_slow = false) {
    return fmt::format("[{}] \"{}\"[{}] # lid 0 4x{}\n", port, to, its_port, is_slow ? "EDR" : "HDR");
  };
  for (int rail = 0; rail < 3; ++rail) {
    switches += fmt::format("\nSwitch 12 \"{}\"\n", leaf_of(rail));
    for (int port = 1; port <= (rail == 0 ? 8 : 4); ++port) {
      const std::string name = port <= 4 ? adapter_of(port, rail) : fmt::format("oss{} mlx5_0", port - 4);
      const bool is_slow = port > 4 || name == slow;
      hosts += fmt::format("Hca 1 \"{}\"\n{}\n", name, line(1, leaf_of(rail), port, is_slow));
      switches += line(port, name, 1, is_slow);
    }
    for (int spine = 0; spine < 2; ++spine) {
      switches += line(11 + spine, switch_called(fmt::format("spine{}", spine)), rail + 1);
      spines[spine] += line(rail + 1, leaf_of(rail), 11 + spine);
    }
  }
  for (int spine = 0; spine < 2; ++spine)
    switches +=
        fmt::format("\nSwitch 4 \"{}\"\n{}", switch_called(fmt::format("spine{}", spine)), spines[spine]);
  return hosts + switches;
}

class OrdinaryWeek : public testing::Test {
 protected:
  OrdinaryWeek() {
    for (int rail = 0; rail < 3; ++rail) set_traffic(adapter_of(2, rail), 1, kDayOfTraffic);
    for (const int port : {1, 2, 3, 4, 11, 12}) set_traffic(leaf_of(1), port, kDayOfTraffic);
    fabric.must("pmactl sweep --record fabric.db --check");
  }

  void set_traffic(const std::string& node, int port, uint64_t words) const {
    for (const char* counter : {"PortXmitData", "PortRcvData"})
      fabric.set_counter(node, port, counter, words);
  }
  void change(std::string_view how, const std::string& node) const {
    fabric.console(fmt::format("{} \"{}\"", how, node));
  }
  void pull(int rail) const {
    change("Unlink", adapter_of(2, rail));
    fabric.set_counter(leaf_of(rail), 2, "LinkDownedCounter", 1);
  }
  void boot(int rail) const {
    change("ReLink", adapter_of(2, rail));
    set_traffic(adapter_of(2, rail), 1, 0);
  }
  void reset_leaf1() const {
    for (const int port : {1, 2, 3, 4, 11, 12}) set_traffic(leaf_of(1), port, 0);
    for (int host = 1; host <= 4; ++host) fabric.set_counter(adapter_of(host, 1), 1, "LinkDownedCounter", 1);
    for (const char* spine : {"spine0", "spine1"})
      fabric.set_counter(switch_called(spine), 2, "LinkDownedCounter", 1);
  }

  Result round() const { return fabric.run("pmactl sweep --record fabric.db --check"); }
  Result routed_round() const {
    fabric.route();
    return round();
  }
  Result week() const { return fabric.run("pmactl explain --record fabric.db --all"); }
  Result job() const { return fabric.run("pmactl explain --record fabric.db -w 'gpu[2-3]'"); }

  void expect_one_fault(const std::string& pattern) const {
    const Result told = job();
    EXPECT_EQ(told.status, 4) << told.out << told.err;
    EXPECT_THAT(told.out, ContainsRegex(pattern + ".*\n1 fault on"));
  }

  const SimulatedFabric fabric{three_rails()};
};

TEST_F(OrdinaryWeek, ALeafThatDiedIsOneOutage) {
  change("Unlink", leaf_of(1));
  routed_round();
  expect_one_fault("leaf1 +gone from the fabric, with 6 links");
}

TEST_F(OrdinaryWeek, ALeafThatResetIsOneOutage) {
  reset_leaf1();
  EXPECT_THAT(round().out, ContainsRegex("outage +leaf1 .*restarted, and took down 6 links.*: 1 fault"));
  expect_one_fault("leaf1 +restarted, and took down 6 links");
}

TEST_F(OrdinaryWeek, ALeafThatIsCaughtInInitIsOneOutage) {
  change("Unlink", leaf_of(1));
  change("ReLink", leaf_of(1));
  reset_leaf1();
  for (const Result& caught : {round(), fabric.run("pmactl sweep --check")}) {
    EXPECT_THAT(caught.out, ContainsRegex("outage +leaf1 .*: 1 fault"));
    EXPECT_THAT(caught.out, Not(HasSubstr("subnet manager")));
  }
  routed_round();
  expect_one_fault("leaf1 +restarted");
}

TEST_F(OrdinaryWeek, ACrashIsItsJobsFaultAndItsDriversDropIsPartOfTheBoot) {
  for (int rail = 0; rail < 3; ++rail) pull(rail);
  EXPECT_EQ(round().status, 4);
  for (int rail = 0; rail < 3; ++rail) boot(rail);
  EXPECT_EQ(routed_round().status, 0);
  for (int rail = 0; rail < 3; ++rail) {
    fabric.set_counter(leaf_of(rail), 2, "LinkDownedCounter", 2);
    fabric.set_counter(adapter_of(2, rail), 1, "LinkDownedCounter", 1);
  }
  EXPECT_THAT(fabric.must("pmactl sweep --record fabric.db --check --prometheus"),
              Not(HasSubstr("cable_fault")));
  expect_one_fault("gpu2 +restarted, and took down 3 links");
  const auto json = nlohmann::json::parse(fabric.run("pmactl explain --record fabric.db -w gpu2 --json").out);
  EXPECT_EQ(json.at("nodes").at(0).at("faults").at(0).at("findings").at(0).at("restarted"), true);
  EXPECT_EQ(week().status, 0);
}

TEST_F(OrdinaryWeek, AnAdapterThatResetIsTheSubject) {
  pull(1);
  EXPECT_EQ(round().status, 4);
  boot(1);
  EXPECT_EQ(routed_round().status, 0);
  expect_one_fault("gpu2 mlx5_1 +restarted, and took down 1 link");
}

TEST_F(OrdinaryWeek, ARebootDoesNotEraseARailThatDiedBefore) {
  pull(1);
  fabric.set_counter(leaf_of(1), 2, "PortRcvErrors", 700);
  round();
  for (const int rail : {0, 2}) pull(rail);
  round();
  for (int rail = 0; rail < 3; ++rail) boot(rail);
  EXPECT_EQ(routed_round().status, 4);
  EXPECT_THAT(
      week().out,
      ContainsRegex("^1 fault [^\n]*gpu2 mlx5_1 port 1 +PortRcvErrors \\+700, link was down.*\n1 fault"));
}

TEST_F(OrdinaryWeek, FlapsThatOneEndCountsAreAFaultWithOrWithoutAReboot) {
  fabric.must("pmactl sweep --save before.sweep");
  fabric.set_counter(leaf_of(1), 2, "LinkDownedCounter", 4);
  fabric.set_counter(leaf_of(1), 2, "PortRcvErrors", 3000);
  for (const auto& [node, port] : {std::pair(leaf_of(1), 2), {adapter_of(2, 1), 1}})
    set_traffic(node, port, 2 * kDayOfTraffic);
  round();
  expect_one_fault("link went down 4 times, PortRcvErrors \\+3000");

  for (int rail = 0; rail < 3; ++rail) {
    set_traffic(adapter_of(2, rail), 1, 0);
    fabric.set_counter(leaf_of(rail), 2, "LinkDownedCounter", rail == 1 ? 21 : 1);
  }
  fabric.set_counter(leaf_of(1), 2, "PortRcvErrors", 18'000);
  const Result since = fabric.run("pmactl sweep --since before.sweep --check");
  EXPECT_EQ(since.status, 4);
  EXPECT_THAT(since.out, ContainsRegex("errors +leaf1 port 2 .*link went down.*: 1 new fault"));
}

TEST_F(OrdinaryWeek, AFirstSweepDoesNotPassManyOldErrorsAndFlaps) {
  const auto status_with = [&](uint64_t errors, uint64_t at_adapter) {
    for (const auto& [node, port] : {std::pair(leaf_of(1), 2), {adapter_of(2, 1), 1}}) {
      set_traffic(node, port, 2'500'000'000'000'000);  // 10 PB
      fabric.set_counter(node, port, "PortRcvErrors", errors);
      fabric.set_counter(node, port, "LinkDownedCounter", port == 1 ? at_adapter : 200);
    }
    return fabric.run("pmactl sweep --check").status;
  };
  EXPECT_EQ(status_with(60'000, 200), 3);
  EXPECT_EQ(status_with(600, 1), 0);
}

TEST_F(OrdinaryWeek, DiscardsForAgeOnEveryUplinkAreTheSwitchsFault) {
  for (const int uplink : {11, 12}) {
    fabric.set_counter(leaf_of(1), uplink, "PortXmitDiscards", 60'000);
    fabric.console(
        fmt::format("PerformanceSet \"{}\"[{}] PortXmitDiscardDetails.PortSwHOQLifetimeLimitDiscards=60000",
                    leaf_of(1), uplink));
  }
  EXPECT_THAT(fabric.run("pmactl sweep --record fabric.db --prometheus").out,
              ContainsRegex(
                  "cable_fault\\{[^\n]*port=\"0\",node=\"MF0;leaf1[^\n]*kind=\"deadlock\",scope=\"fabric\""));
  expect_one_fault("leaf1 +every uplink stalled: 120000 packets grew too old");
  EXPECT_THAT(fabric.run("pmactl explain --record fabric.db --html").out, HasSubstr("every uplink stalled"));
}

TEST_F(OrdinaryWeek, LostPacketsLeaveNodesUnreadAndNotGone) {
  fabric.console(fmt::format("Error \"{}\" 100", leaf_of(1)));
  fabric.run("pmactl sweep --record fabric.db -t 100");
  fabric.console(fmt::format("Error \"{}\" 0", leaf_of(1)));
  round();
  const Result told = week();
  EXPECT_EQ(told.status, 3);
  EXPECT_THAT(told.out, Not(ContainsRegex(" (went|came)\n")));
}

TEST_F(OrdinaryWeek, ANewHostIsNewAndASwappedAdapterIsReplaced) {
  change("Unlink", "oss4 mlx5_0");
  fabric.must("rm fabric.db fabric.db-wal fabric.db-shm");
  routed_round();
  change("ReLink", "oss4 mlx5_0");
  for (int rail = 0; rail < 3; ++rail) pull(rail);
  routed_round();
  fabric.console(fmt::format("Guid \"{}\" 0xb8599f0300c0ffe0", adapter_of(2, 1)));
  fabric.console(fmt::format("Guid \"{}\"[1] 0xb8599f0300c0ffe1", adapter_of(2, 1)));
  for (int rail = 0; rail < 3; ++rail) boot(rail);
  EXPECT_EQ(routed_round().status, 0);
  const Result told = week();
  EXPECT_EQ(told.status, 0);
  EXPECT_THAT(
      told.out,
      ContainsRegex("oss4 mlx5_0 is new\n.*gpu2 mlx5_1[^\n]* was replaced; the old one's GUID was 0x"));
  EXPECT_THAT(told.out, Not(HasSubstr("cleared")));
}

TEST(OrdinaryFabric, ASlowRailIsNamedBesideServersThatAreSlowOnPurpose) {
  const Result swept = SimulatedFabric(three_rails("gpu3 mlx5_1")).run("pmactl sweep --check");
  EXPECT_EQ(swept.status, 4);
  EXPECT_THAT(
      swept.out,
      ContainsRegex("degraded [^\n]*gpu3 mlx5_1 port 1.*other rails are 200.*on 4 like links.*: 1 fault"));
}

TEST(OrdinaryFabric, AMissingAdapterIsOneFaultThoughAnotherHasTakenItsName) {
  const SimulatedFabric fabric(three_rails());
  fabric.must("pmactl sweep --csv --all --output guids.csv");
  write_text(fabric.file("names.csv"),
             "Host,Adapter,Switch,Port\ngpu2,mlx5_0,leaf0,2\ngpu2,mlx5_1,leaf1,2\ngpu2,mlx5_2,leaf2,2\n");
  fabric.console(R"(Unlink "gpu2 mlx5_1")");
  fabric.route();
  // ibsim cannot change a description, so the sweep is saved and the name is changed there.
  fabric.must("pmactl sweep --save now.sweep");
  fabric.must("sed -i 's/gpu2 mlx5_2/gpu2 mlx5_1/' now.sweep");
  for (const char* plan : {"guids.csv", "names.csv"}) {
    EXPECT_THAT(fabric.run(fmt::format("pmactl sweep --from now.sweep --plan {}", plan)).out,
                ContainsRegex("\ndown +leaf1 port 2 +gpu2 mlx5_1.*: 1 fault"))
        << plan;
  }
}

}  // namespace
}  // namespace lab
