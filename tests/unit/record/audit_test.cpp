// The checks of a subnet, and their history, on an injected clock.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <functional>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "audit/checks.hpp"
#include "audit/cycles.hpp"
#include "unit/record/recorded_tree.hpp"

namespace pmad {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;

// The shortest way from each vertex back to itself, by Floyd and Warshall. 0 without a cycle.
size_t girth_of(const Successors& graph) {
  constexpr size_t kFar = 1000;
  std::vector steps(graph.size(), std::vector(graph.size(), kFar));
  for (size_t from = 0; from < graph.size(); ++from) {
    for (const uint32_t to : graph[from]) steps[from][to] = 1;
  }
  size_t girth = kFar;
  for (size_t by = 0; by < graph.size(); ++by) {
    for (auto& row : steps) {
      for (size_t to = 0; to < graph.size(); ++to) row[to] = std::min(row[to], row[by] + steps[by][to]);
    }
  }
  for (size_t vertex = 0; vertex < graph.size(); ++vertex) girth = std::min(girth, steps[vertex][vertex]);
  return girth % kFar;
}

TEST(ShortestCycle, IsACycleAndAsShortAsAny) {
  std::set<size_t> lengths;
  for (unsigned seed = 0; seed < 2000; ++seed) {
    std::mt19937 random(seed);
    Successors graph(20);
    for (unsigned edge = 0; edge < 10 + (seed % 25); ++edge)
      graph[random() % 20].push_back(static_cast<uint32_t>(random() % 20));
    const std::vector<uint32_t> cycle = shortest_cycle(graph);
    ASSERT_EQ(cycle.size(), girth_of(graph)) << seed;
    for (size_t hop = 0; hop < cycle.size(); ++hop)
      EXPECT_THAT(graph[cycle[hop]], testing::Contains(cycle[(hop + 1) % cycle.size()])) << seed;
    lengths.insert(cycle.size());
  }
  EXPECT_THAT(lengths, testing::IsSupersetOf({0, 1, 2, 3, 4, 5}));
}

// gpu1 runs the master, and all hosts are full members of the default partition.
class AuditedTree : public testing::Test, public RecordedTree {
 protected:
  static constexpr ManagerInfo kMaster{ManagerInfo::State::master, 15};

  AuditedTree() {
    tree();
    port("gpu1 mlx5_0").manager = kMaster;
    port("gpu6 mlx5_0").manager = {ManagerInfo::State::standby, 1};
    settings.phy = PhyReach::none;
  }

  void read_setup(FabricSnapshot& snapshot, SubnetChecks checks) override {
    snapshot.checks = checks;
    for (Port& seen : snapshot.ports) {
      if (!seen.settings) seen.settings = {4096, 4};
      PortSetup& setup = seen.setup_to_change();
      if (!std::exchange(setup.has_pkeys, true)) setup.pkeys = {0xffff};
      if (setup.vl_mappings.empty()) setup.vl_mappings = {{1, 0x0123'0123'0123'0123}};
    }
  }

  bool wait_to_read_again(Millis /*time*/) override {
    ++waits;
    while_waiting();
    return true;
  }

  void set_pkeys(const std::string& name, std::vector<uint16_t> pkeys, uint8_t number = 1) {
    port(name, number).setup =
        std::make_shared<PortSetup>(PortSetup{.has_pkeys = true, .pkeys = std::move(pkeys)});
  }

  // Each as "severity subject: words", without the notes on balance.
  std::vector<std::string> audit() {
    settings.is_audit = true;
    restart();
    const Report report = round();
    std::vector<std::string> rows;
    for (const Subject& subject : report.subjects) {
      if (subject.worst().kind == "imbalance"_kind) continue;
      rows.push_back(
          brief(fmt::format("{} {}: {}", kSeverityNames[raw(subject.worst().severity)],
                            subject_name(report, subject), fmt::join(causes_of(subject.findings()), ", "))));
    }
    return rows;
  }

  size_t waits = 0;
  std::function<void()> while_waiting = [] {};
};

std::multiset<std::pair<PortRef, PortRef>> leaves_and_lost_targets(const SubnetFindings& findings) {
  std::multiset<std::pair<PortRef, PortRef>> pairs;
  for (const SubnetFinding& found : findings) {
    for (const auto& [leaves, targets] : found.cuts) {
      for (const PortRef& leaf : leaves) {
        for (const PortRef& to : targets) pairs.emplace(leaf, to);
      }
    }
  }
  return pairs;
}

TEST_F(AuditedTree, CutsOffExactlyThePairsWhoseOwnWalkFails) {
  const Routes sound = routes;
  size_t broken = 0;
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    routes = sound;
    for (unsigned entry = 0; entry <= seed % 5; ++entry) {
      const char* at = std::to_array({"leaf1", "leaf2", "leaf3", "spine1", "spine2"}).at(random() % 5);
      route(at, fmt::format("gpu{} mlx5_0", 1 + (random() % 6)),
            std::to_array<uint8_t>({0, 1, 2, 3, 4, 9, 99, 255}).at(random() % 8));
    }
    FabricSnapshot snapshot = read({});
    read_routes(snapshot, {});
    read_setup(snapshot, SubnetChecks::routes);
    const auto cut = leaves_and_lost_targets(check_subnet(snapshot, SubnetChecks::routes));
    for (const Port& from : snapshot.ports) {
      for (const Port& to : snapshot.ports) {
        if (from.self.node->is_switch() || to.self.node->is_switch() || &from == &to) continue;
        const bool fails =
            paths_between(snapshot.ports, routes, {&from}, {&to}).front().end != TracedPath::End::arrives;
        ASSERT_EQ(cut.count({from.peer.value_or(from.self).whole_node(), to.self}), fails ? 1 : 0) << seed;
        broken += fails ? 1 : 0;
      }
    }
  }
  EXPECT_GT(broken, 500);
}

TEST_F(AuditedTree, ALidThatNoSwitchHasIsOneFault) {
  EXPECT_THAT(audit(), IsEmpty());
  for (const char* leaf : {"leaf1", "leaf2", "leaf3"}) route(leaf, "gpu3 mlx5_0", kNoRoute);
  EXPECT_THAT(
      audit(),
      ElementsAre(testing::MatchesRegex(
          R"(fault leaf\[1-3\]: sends LID [0-9]+ nowhere, so gpu\[1-2,4-6\] cannot reach gpu3 mlx5_0)")));
}

TEST_F(AuditedTree, AnAggregationNodeIsNoHost) {
  cable({"Mellanox Technologies Aggregation Node", 1}, {"spine2", 40});
  set_pkeys("Mellanox Technologies Aggregation Node", {0x7fff});
  port("Mellanox Technologies Aggregation Node").settings = {2048, 1};
  EXPECT_THAT(audit(), IsEmpty());
}

TEST_F(AuditedTree, HostsKeysAreHeldAgainstASwitchPortThatEnforcesThem) {
  for (int host = 1; host <= 6; ++host) set_pkeys(fmt::format("gpu{} mlx5_0", host), {0x7fff, 0x8010});
  set_pkeys("leaf2", {0x7fff});
  EXPECT_THAT(audit(), IsEmpty());
  port("leaf2").settings = {4096, 4, true};
  const std::string lacks =
      "fault gpu3 mlx5_0 port 1: has P_Key 0x8010, which its switch port enforces and lacks";
  EXPECT_THAT(audit(), ElementsAre(lacks));
  set_pkeys("leaf2", {0x0010, 0x7fff});
  EXPECT_THAT(audit(), ElementsAre(lacks)) << "a limited port stops what limited members send";
  set_pkeys("leaf2", {0x7fff, 0x8010, 0x8020});
  EXPECT_THAT(audit(),
              ElementsAre("fault gpu3 mlx5_0 port 1: lacks P_Key 0x8020, which its switch port enforces"));
  set_pkeys("leaf2", {0x8010, 0xffff});
  EXPECT_THAT(audit(), IsEmpty());
}

TEST_F(AuditedTree, LimitedMembersNeedAFullOneThatIsNoManager) {
  for (int host = 2; host <= 5; ++host) set_pkeys(fmt::format("gpu{} mlx5_0", host), {0x7fff});
  EXPECT_THAT(audit(), AllOf(testing::SizeIs(4), testing::Each(HasSubstr("can talk to no other host"))));
  cable({"store1 mlx5_0", 1}, {"leaf1", 9});
  for (const auto& [at, exit] : {std::pair("leaf1", 9), {"leaf2", 3}, {"leaf3", 3}, {"spine1", 1}})
    route(at, "store1 mlx5_0", static_cast<uint8_t>(exit));
  EXPECT_THAT(audit(), IsEmpty());
}

TEST_F(AuditedTree, ManyIsolatedHostsAreOneFault) {
  for (uint8_t host = 10; host < 20; ++host) {
    const std::string name = fmt::format("cpu{} mlx5_0", host);
    cable({name, 1}, {"leaf1", host});
    for (const auto& [at, exit] :
         {std::pair<const char*, uint8_t>("leaf1", host), {"leaf2", 3}, {"leaf3", 3}, {"spine1", 1}})
      route(at, name, exit);
    set_pkeys(name, {0x0020});
  }
  EXPECT_THAT(audit(), ElementsAre("fault P_Keys 0x0020: each of 10 ports at cpu[10-19] can talk to no other "
                                   "host: it is only a limited member, with P_Key 0x0020"));
}

TEST_F(AuditedTree, MtusMustAgreeAndOneSmallOneIsAWarning) {
  port("gpu3 mlx5_0").settings = {2048, 4};
  EXPECT_THAT(audit(), ElementsAre(AllOf(
                           StartsWith("fault "),
                           testing::ContainsRegex("has MTU (2048|4096), and the other end (4096|2048)"))));
  port("leaf2").settings = {2048, 4};
  EXPECT_THAT(audit(),
              ElementsAre(AllOf(StartsWith("warning "), HasSubstr("MTU 2048, most links have 4096"))));
}

TEST_F(AuditedTree, OnePortThatDropsAnSlIsAFaultOfItsCable) {
  port("leaf2", 3).setup_to_change().vl_mappings = {{1, 0x0123'0f23'0123'0123}};
  EXPECT_THAT(audit(), ElementsAre("fault leaf2 port 3: maps SL 5 to VL15, which drops its packets"));
}

TEST_F(AuditedTree, AMasterThatDiscoveryCannotReachIsUnknown) {
  manager = port("gpu1 mlx5_0").lid;
  silent = {"gpu1 mlx5_0"};
  EXPECT_THAT(audit(), testing::Contains(StartsWith("unknown subnet manager: no master answers")));
  silent = {"gpu3 mlx5_0"};
  port("gpu1 mlx5_0").manager.reset();
  EXPECT_THAT(audit(),
              testing::Contains(
                  "fault subnet manager: no master answers: gpu6 mlx5_0 port 1 (standby with priority 1)"));
}

TEST_F(AuditedTree, AFaultMustShowInTwoReadings) {
  route("leaf1", "gpu3 mlx5_0", 9);
  while_waiting = [&] { route("leaf1", "gpu3 mlx5_0", 4); };
  EXPECT_THAT(audit(), IsEmpty());
  EXPECT_EQ(waits, 1);

  route("leaf1", "gpu3 mlx5_0", 9);
  while_waiting = [&] { route("leaf1", "gpu3 mlx5_0", static_cast<uint8_t>(10 + waits)); };
  EXPECT_THAT(audit(),
              ElementsAre(AllOf(StartsWith("unknown leaf1"), HasSubstr("perhaps still being set up"))));
}

TEST_F(AuditedTree, ARecorderGivesTheManagerARoundToRouteAroundADeadLink) {
  start_recording();
  run_for(5min);
  unplug("leaf1", 3);
  EXPECT_THAT(run_for(1min), ElementsAre(HasSubstr("link is down")));
  restart();
  EXPECT_THAT(run_for(1min),
              testing::UnorderedElementsAre(HasSubstr("link is down"), StartsWith("leaf1: sends LID"),
                                            StartsWith("spine1: sends LID")));
  const size_t waits_at_first = waits;
  run_for(5min);
  EXPECT_EQ(waits, waits_at_first) << "a known fault is not read twice";
  EXPECT_THAT(text({"gpu1", "gpu3"}, 0h, elapsed()),
              testing::ContainsRegex("since 00:04  leaf1  sends LID [0-9]+ and 3 more to port 3, which has "
                                     "no link, so gpu.1-2. cannot reach gpu.3-6."));
  EXPECT_THAT(text({"gpu3", "gpu5"}, 0h, elapsed()), StartsWith("no fault"));
}

TEST_F(AuditedTree, ARecorderBlamesALidWithTwoOwnersForTheirJobsAlone) {
  start_recording();
  run_for(5min);
  const Lid own = std::exchange(port("gpu5 mlx5_0").lid, port("gpu3 mlx5_0").lid);
  EXPECT_THAT(run_for(5min), ElementsAre(HasSubstr("2 nodes have it: gpu3 mlx5_0 port 1, gpu5 mlx5_0")));
  port("gpu5 mlx5_0").lid = own;
  run_for(2h);
  EXPECT_THAT(text({"gpu1", "gpu5"}, 0h, 1h), AllOf(HasSubstr("2 nodes had it"), HasSubstr("1 fault")));
  EXPECT_THAT(text({"gpu1", "gpu2"}, 0h, 1h), HasSubstr("no fault"));
  EXPECT_THAT(run_for(1min), IsEmpty());
}

TEST_F(AuditedTree, OnlyTheJobsOfThatTimeHadNoMaster) {
  start_recording();
  run_for(10min);
  port("gpu1 mlx5_0").manager = ManagerInfo{};
  run_for(1min);
  port("gpu1 mlx5_0").manager = kMaster;
  run_for(2h);
  EXPECT_THAT(text({"gpu2", "gpu3"}, 0h, 1h),
              AllOf(StartsWith("note  subnet manager: no master answered"), HasSubstr("no fault")))
      << "it was busy for one round";

  port("gpu1 mlx5_0").manager.reset();
  run_for(10min);
  restart();
  port("gpu6 mlx5_0").manager = kMaster;
  run_for(2h);
  EXPECT_THAT(text({"gpu2", "gpu3"}, 2h, 3h),
              StartsWith("02:10-02:21  subnet manager  no master answered: gpu6 mlx5_0 port 1 (standby"));
  EXPECT_THAT(text({"gpu2", "gpu3"}, 3h, 4h), StartsWith("no fault"));
  EXPECT_THAT(text_of(explained({ScopeKind::cable, {"leaf1"}, 3}, 0h, 4h)), Not(HasSubstr("master")));
  EXPECT_THAT(run_for(1min), IsEmpty());
}

}  // namespace
}  // namespace pmad
