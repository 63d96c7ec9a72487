// The map, and a switch's panel.
#include "host/page/page_fixture.hpp"

namespace lab {
namespace {

TEST_F(Page, TellsApartSwitchesThatHaveNoNameOfTheirOwn) {
  std::string topology = managed_tree();
  for (const auto& [name, description] : {std::pair("spine1", "Quantum Mellanox Technologies"),
                                          {"spine2", "Quantum Mellanox Technologies"},
                                          {"leaf3", "MF0;switch:MQM8700/U1"},
                                          {"leaf4", "MF0;switch:MQM9700/U1"}}) {
    const std::string head = fmt::format("Switch 40 \"{}\"", managed(name));
    topology.insert(topology.find(head) + head.size(), fmt::format(" # \"{}\"", description));
  }
  const SimulatedFabric fabric(topology);
  fabric.set_counter(managed("leaf1"), 22, "PortRcvErrors", 9035);
  const std::string far_end = "Quantum Mellanox Technologies 0x0c42a103005dd820 port 1";
  ASSERT_THAT(fabric.run("pmactl sweep").out, HasSubstr("leaf1 port 22  0x0c42a103005dd820 port 1"));
  open(fabric.run("pmactl sweep --html"));

  EXPECT_THAT(browser.text("#findings"), HasSubstr(far_end));
  EXPECT_THAT(all("#map .box .name"),
              testing::UnorderedElementsAre("0x0c42a103005dd800", "0x0c42a103005dd820", "leaf1", "leaf2",
                                            "switch 0x0c42a103005dd880", "switch 0x0c42a103005dd8a0"));
  EXPECT_EQ(search_for(far_end), "leaf1 port 22 ↔ 0x0c42a103005dd820 port 1");
}

TEST_F(Page, ANoteOnMissingUplinksPointsAtItsLeaf) {
  const SimulatedFabric fabric(managed_tree(5));
  fabric.console(fmt::format("Unlink \"{}\"[22]", managed("leaf3")));
  fabric.route();
  open(fabric.run("pmactl sweep --html"));
  browser.click(".notes summary");
  ASSERT_TRUE(eventually([&] { return browser.count(".notes .finding") == 1; }));
  browser.click(".notes .ends a");
  EXPECT_THAT(details(), ContainsRegex("^MF0;leaf3.*1 uplink, most leaves have 2"));
  EXPECT_EQ(browser.count("#inspector .jack b"), 0);
  search_for("leaf3 21");
  EXPECT_THAT(details(), Not(HasSubstr("uplink")));
}

TEST_F(Page, ADeadLeafKeepsItsFrontAndMarksNoSpine) {
  const SimulatedFabric fabric(managed_tree());
  open(fabric.run("pmactl sweep --save good.sweep --record fabric.db --html"));
  write_text(fabric.file("plan.csv"), fabric.must("pmactl sweep --csv --all"));
  const auto front = [&] {
    search_for("leaf2");
    return all("#inspector .jack", "title.replace(/, fault$/, '')");
  };
  const std::vector<std::string> alive = front();
  ASSERT_EQ(alive.size(), 40);
  fabric.console(fmt::format("Unlink \"{}\"", managed("leaf2")));

  for (const char* command :
       {"sweep --since good.sweep", "sweep --record fabric.db", "explain --record fabric.db"}) {
    open(fabric.run(fmt::format("pmactl {} --html", command)));
    EXPECT_EQ(front(), alive) << command;
    EXPECT_THAT(all("#map .box.fault .name"), ElementsAre("leaf2")) << command;
  }
  open(fabric.run("pmactl sweep --plan plan.csv --html"));
  const std::vector<std::string> planned = front();
  ASSERT_EQ(planned.size(), 22);
  EXPECT_EQ(planned[8], "Port 9: not seen");
  EXPECT_EQ(planned[20], alive[20]);
}

// Rails are pods, and the names of their leaves alternate, as on Selene.
TEST_F(Page, TheRangesOfBundlesDoNotOverlap) {
  std::string hosts;
  std::string switches;
  std::vector<std::string> spines(2);
  for (int leaf = 0; leaf < 16; ++leaf) {
    const std::string name = fmt::format("LG{:02}-{}", 1 + (leaf / 2), 1 + (leaf % 2));
    switches += fmt::format("\nSwitch 8 \"{}\"\n[8] \"spine{}\"[{}]\n", name, leaf % 2, 1 + (leaf / 2));
    spines[leaf % 2] += fmt::format("[{}] \"{}\"[8]\n", 1 + (leaf / 2), name);
    switches += fmt::format("[1] \"{}\"[1]\n", gpu(leaf));
    hosts += fmt::format("Hca 1 \"{}\"\n[1] \"{}\"[1]\n\n", gpu(leaf), name);
  }
  const SimulatedFabric fabric(hosts + switches + "\nSwitch 9 \"spine0\"\n[9] \"core\"[1]\n" + spines[0] +
                               "\nSwitch 9 \"spine1\"\n[9] \"core\"[2]\n" + spines[1] +
                               "\nSwitch 2 \"core\"\n[1] \"spine0\"[9]\n[2] \"spine1\"[9]\n");
  open(fabric.run("pmactl sweep --html"));
  EXPECT_THAT(all("#map .bundle .name"), ElementsAre("LG01-1 and 3 more", "LG05-1 and 3 more",
                                                     "LG01-2 and 3 more", "LG05-2 and 3 more"));
  browser.click("#map .bundle");
  EXPECT_THAT(browser.text("#bundle"), HasSubstr("LG01-1, LG02-1, LG03-1, LG04-1\n"));

  const SimulatedFabric tree(fat_tree(14));
  open(tree.run("pmactl sweep --html"));
  EXPECT_THAT(all("#map .bundle .name"), ElementsAre("leaf0 …\nleaf4", "leaf5 …\nleaf8", "leaf9 …\nleaf13"));
}

TEST_F(Page, ShowsARingOfSwitches) {
  std::string ring;
  for (int number = 0; number < 5; ++number) {
    ring += fmt::format(
        "Hca 1 \"host{0}\"\n[1] \"ring{0}\"[1]\n\nSwitch 4 \"ring{0}\"\n[1] \"host{0}\"[1]\n"
        "[2] \"ring{1}\"[3]\n[3] \"ring{2}\"[2]\n\n",
        number, (number + 1) % 5, (number + 4) % 5);
  }
  const SimulatedFabric fabric(ring);
  open(fabric.run("pmactl sweep --html"));
  EXPECT_EQ(browser.text("h1"), "No fault");
  EXPECT_EQ(browser.count("#map .box"), 5);
  EXPECT_EQ(browser.count("#map path[d*=Q]"), 5);
}

}  // namespace
}  // namespace lab
