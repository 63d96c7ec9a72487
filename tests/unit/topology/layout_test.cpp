#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "health/fabric_layout.hpp"
#include "health/fabric_outages.hpp"
#include "topology/host_ranges.hpp"
#include "unit/topology/cabled_fabric.hpp"

namespace pmad {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::UnorderedElementsAre;
using Lines = std::vector<std::string>;

std::string end_text(const CableEnd& end) { return fmt::format("{}:{}", end.node->name, end.port); }

Lines lines_of(const LayoutFindings& findings) {
  Lines lines;
  for (const LayoutFinding& finding : findings) {
    lines.push_back(fmt::format("{} {}{}", kFindingKindNames[raw(finding.kind)], end_text(finding.port->self),
                                finding.other ? " " + end_text(*finding.other) : ""));
  }
  return lines;
}

Lines lines_of(const std::vector<Outage>& outages) {
  Lines lines;
  for (const Outage& outage : outages) {
    lines.push_back(fmt::format(
        "{} {} links, off {}, weak {}", outage.host.empty() ? outage.nodes[0]->name : outage.host,
        outage.links.size(), fold_hosts(outage.hosts_cut_off), fold_hosts(outage.hosts_weakened)));
  }
  return lines;
}

// The findings, the outages, the ports that are down and should not be, and the remarks.
Lines held_against(const std::string& plan_text, const CabledFabric& fabric) {
  Ports ports = fabric.ports();
  const MatchedPlan plan = match_plan(parse_plan(plan_text, "plan"), ports, {});
  check_same_fabric(plan, ports, "plan");
  expect_planned_cables(ports, plan);
  Lines lines = lines_of(compare_with_plan(ports, plan));
  const Lines outages = lines_of(find_outages(ports, &plan, nullptr));
  for (const FabricPort& port : ports) {
    if (port.is_down() && port.peer && outages.empty())
      lines.push_back("down " + end_text(port.self) + " " + end_text(*port.peer));
  }
  lines.insert(lines.end(), outages.begin(), outages.end());
  lines.insert(lines.end(), plan.remarks.begin(), plan.remarks.end());
  return lines;
}

CabledFabric four_rails() { return CabledFabric::rails(4, 6); }

TEST(Plan, TwoCrossedCablesAreTwoFaults) {
  const std::string plan = four_rails().table();
  EXPECT_THAT(held_against(plan, four_rails()), IsEmpty());
  EXPECT_THAT(held_against(plan, four_rails().cross({"leaf1", 2}, {"leaf1", 3})),
              ElementsAre("miswired gpu1 mlx5_1:1 leaf1:2", "miswired gpu2 mlx5_1:1 leaf1:3"));
  EXPECT_THAT(held_against(plan, four_rails().cross({"spine1", 2}, {"spine1", 3})),
              ElementsAre("miswired leaf1:22 spine1:2", "miswired leaf2:22 spine1:3"));
}

TEST(Plan, ACableInTheWrongPortIsNotAlsoDown) {
  EXPECT_THAT(held_against(four_rails().table(), four_rails().cable({"leaf1", 21}, {"spine0", 9})),
              ElementsAre("miswired leaf1:21 spine0:2"));
  EXPECT_THAT(held_against(four_rails().table(), four_rails().cable({"gpu1 mlx5_1", 1}, {"leaf1", 3})),
              ElementsAre("miswired gpu1 mlx5_1:1 leaf1:2", "gpu2 mlx5_1 1 links, off , weak "));
}

TEST(Plan, ACableWhosePortAnotherHasTakenIsDown) {
  EXPECT_THAT(held_against(four_rails().table(), four_rails().cable({"leaf1", 21}, {"spine0", 3})),
              ElementsAre("miswired leaf1:21 spine0:2", "down leaf2:21 spine0:3"));
}

TEST(Plan, MovingTheCablesAsToldGivesThePlan) {
  const std::string plan_text = four_rails().table();
  for (unsigned seed = 0; seed < 20; ++seed) {
    std::mt19937 random(seed);
    CabledFabric fabric = four_rails();
    const auto any_port = [&] {
      return CabledFabric::End{fmt::format("leaf{}", random() % 4), std::array{2, 3, 4, 21}[random() % 4]};
    };
    for (int swap = 0; swap < 5; ++swap) {
      const auto first = any_port();
      fabric.cross(first, any_port());
    }
    const Ports ports = fabric.ports();
    for (const LayoutFinding& move :
         compare_with_plan(ports, match_plan(parse_plan(plan_text, "plan"), ports, {}))) {
      const CableEnd target = move.other.value_or(move.port->self);
      fabric.cable({move.port->self.node->name, move.port->self.port}, {target.node->name, target.port});
    }
    EXPECT_EQ(fabric.table(), plan_text) << seed;
  }
}

TEST(Plan, NodesAreKnownByName) {
  CabledFabric fabric = four_rails();
  fabric.replace("leaf2")
      .replace("gpu3 mlx5_1")
      .rename("leaf1", "MF0;LEAF1:MQM8700/U1")
      .rename("gpu1 mlx5_0", "gpu1.example.org  mlx5_0 ");
  EXPECT_THAT(held_against(four_rails().table(), fabric), IsEmpty());
  EXPECT_THAT(held_against(four_rails().table(), fabric.rename("gpu3 mlx5_1", "gpu9 mlx5_1")),
              ElementsAre("miswired MF0;LEAF1:MQM8700/U1:4 gpu3 mlx5_1:1"));
}

TEST(Plan, ANodeWithNoNameIsKnownByGuidOrPlace) {
  CabledFabric fabric = four_rails();
  fabric.rename("leaf1", "Quantum Mellanox Technologies").rename("spine0", "Quantum Mellanox Technologies");
  fabric.rename("gpu4 mlx5_2", "MT4123 ConnectX6 Mellanox Technologies").cross({"leaf1", 2}, {"leaf1", 3});
  EXPECT_THAT(
      held_against(four_rails().table(), fabric),
      ElementsAre(HasSubstr("miswired gpu1"), HasSubstr("miswired gpu2"),
                  HasSubstr("found by its cables (likewise 1 more)"), HasSubstr("its host has not named")));
  EXPECT_THAT(held_against("GUID A,Port A,GUID B,Port B\n0x1,1,0x2,1\n", four_rails()),
              testing::Each(HasSubstr("unplanned")));
  EXPECT_THAT(held_against("GUID A,Port A,GUID B,Port B\n0x1,1,0x2,9\n", four_rails()),
              testing::Contains("miswired gpu0 mlx5_0:1 leaf0:9"));
}

TEST(Plan, AHostsOwnLabelMeansWhatItMeansOnMostHosts) {
  std::string plan = "Host,Interface,Switch,Switch Port\n";
  for (int host = 0; host < 6; ++host)
    plan += fmt::format("gpu{0},ib0,leaf0,{1}\ngpu{0},ib1,leaf1,{1}\n", host, host + 1);
  const auto without_notes = [&](const CabledFabric& fabric) {
    Lines lines = held_against(plan, fabric);
    std::erase_if(lines, [](const std::string& line) { return line.starts_with("unplanned"); });
    return lines;
  };
  EXPECT_THAT(without_notes(four_rails()), IsEmpty());
  EXPECT_THAT(without_notes(four_rails().cross({"leaf0", 3}, {"leaf1", 3})),
              ElementsAre("miswired gpu2 mlx5_0:1 leaf0:3", "miswired gpu2 mlx5_1:1 leaf1:3"));
  EXPECT_THAT(without_notes(four_rails().unplug("gpu2 mlx5_1")), ElementsAre("down leaf1:3 gpu2 ib1:1"));
  plan = "Host,Interface,Switch,Switch Port\ngpu1,ib0,leaf0,2\n";
  EXPECT_THAT(without_notes(four_rails()), ElementsAre(HasSubstr("plan:2: gpu1 port ib0 names no adapter")));
}

TEST(Plan, APlanForPartOfTheFabricJudgesThatPart) {
  const std::string plan = CabledFabric().cable({"leaf0", 21}, {"spine0", 1}).table();
  const Lines lines = held_against(plan, CabledFabric::rails(3, 1).cross({"leaf1", 22}, {"leaf2", 22}));
  EXPECT_THAT(lines, UnorderedElementsAre("unplanned gpu0 mlx5_0:1", "unplanned leaf0:22",
                                          "unplanned spine0:2", "unplanned spine0:3"));
}

TEST(Plan, APlanThatCannotBeRightIsRefused) {
  for (const auto& [rows, message] :
       {std::pair{"a,1,b,2\n", "plan is not a plan of this fabric: 0 of its 1"},
        {"gpu0,mlx5_0,leaf0,02-Jan\n", "plan:2: the switch leaf0 has no port \"02-Jan\""},
        {"gpu0,mlx5_0,leaf0,1\ngpu1,mlx5_0,leaf0,P1\n", "plan:3: leaf0 port 1 has another cable in row 2"}}) {
    EXPECT_THAT([text = rows] { held_against(std::string("Node,Port,Node,Port\n") + text, four_rails()); },
                testing::ThrowsMessage<std::runtime_error>(HasSubstr(message)));
  }
}

// By a plan, by a baseline and by the round before.
void expect_outages(const CabledFabric& before, const CabledFabric& after, const Lines& expected) {
  EXPECT_EQ(held_against(before.table(), after), expected);
  const Ports earlier = before.ports();
  Ports ports = after.ports();
  remember_cables(ports, earlier);
  EXPECT_EQ(lines_of(find_outages(ports, nullptr, &earlier)), expected);
  add_unreached(ports, earlier);
  EXPECT_EQ(lines_of(find_outages(ports, nullptr, nullptr)), expected);
  const MatchedPlan plan = match_plan(parse_plan(before.table(), "plan"), ports, earlier);
  EXPECT_EQ(lines_of(find_outages(ports, &plan, &earlier)), expected);
}

TEST(Outages, ADeadSwitchIsOneWithItsHosts) {
  CabledFabric fabric =
      four_rails().cable({"io1 mlx5_0", 1}, {"leaf2", 10}).cable({"io2 mlx5_0", 1}, {"leaf2", 11});
  expect_outages(fabric, CabledFabric(fabric).unplug("leaf2"),
                 {"leaf2 10 links, off io[1-2], weak gpu[0-5]"});
  expect_outages(fabric, CabledFabric(fabric).unplug("spine1"), {"spine1 4 links, off , weak "});
  expect_outages(fabric, CabledFabric(fabric).unplug("spine1").unplug("spine0"),
                 {"spine0 28 links, off io[1-2], weak gpu[0-5]"});
}

TEST(Outages, AHostThatIsOffIsOne) {
  CabledFabric off = four_rails();
  for (int rail = 0; rail < 4; ++rail) off.unplug(fmt::format("gpu3 mlx5_{}", rail));
  expect_outages(four_rails(), off, {"gpu3 4 links, off , weak "});
  expect_outages(four_rails(), off.unplug("leaf1"),
                 {"leaf1 7 links, off , weak gpu[0-2,4-5]", "gpu3 4 links, off , weak "});
}

TEST(Baseline, SaysWhatMovedButNotWhatWasReplaced) {
  const Ports baseline = four_rails().ports();
  const Ports ports =
      four_rails().cross({"leaf1", 2}, {"leaf1", 3}).replace("leaf2").replace("gpu4 mlx5_0").ports();
  EXPECT_THAT(lines_of(compare_with_baseline(ports, baseline)),
              ElementsAre("moved gpu1 mlx5_1:1 leaf1:2", "moved gpu2 mlx5_1:1 leaf1:3"));
  EXPECT_THAT(find_outages(ports, nullptr, &baseline), IsEmpty());
}

Lines pattern_notes(const CabledFabric& fabric) {
  const Ports ports = fabric.ports();
  return lines_of(compare_with_pattern(ports));
}

TEST(Pattern, NotesWhatBreaksIt) {
  EXPECT_THAT(pattern_notes(four_rails()), IsEmpty());
  EXPECT_THAT(pattern_notes(four_rails().unplug("leaf2", 22)), ElementsAre("few_uplinks leaf2:21"));
  EXPECT_THAT(pattern_notes(four_rails().cross({"leaf1", 3}, {"leaf2", 3})),
              UnorderedElementsAre("wrong_rail gpu2 mlx5_1:1", "wrong_rail gpu2 mlx5_2:1"));
  EXPECT_THAT(pattern_notes(four_rails().cable({"spine0", 30}, {"spine0", 31})),
              ElementsAre("loop spine0:30"));
  EXPECT_THAT(pattern_notes(four_rails().rename("spine1", "spine0")),
              ElementsAre("duplicate spine0:1 spine0:1"));
  EXPECT_THAT(
      pattern_notes(four_rails().rename("gpu2 mlx5_1", "gpu2 HCA-2").cable({"gpu2 mlx5_1", 1}, {"leaf2", 9})),
      ElementsAre("same_leaf gpu2 mlx5_2:1 gpu2 HCA-2:1"));

  Ports ports = four_rails().ports();
  ports.back().self.guid = ports.front().self.guid;
  EXPECT_THAT(lines_of(compare_with_pattern(ports)), ElementsAre("duplicate gpu5 mlx5_3:1 gpu0 mlx5_0:1"));
}

TEST(Pattern, IsNotAppliedUnlessMostObeyIt) {
  EXPECT_THAT(pattern_notes(four_rails().unplug("leaf2", 22).unplug("leaf3", 22)), IsEmpty());
  CabledFabric by_rack = four_rails();
  for (int host = 0; host < 6; ++host) {
    for (int rail = 0; rail < 4; ++rail)
      by_rack.cable({fmt::format("gpu{} mlx5_{}", host, rail), 1},
                    {fmt::format("leaf{}", host / 2), 10 + (host % 2 * 4) + rail});
  }
  EXPECT_THAT(pattern_notes(by_rack), IsEmpty());
}

}  // namespace
}  // namespace pmad
