// Links into the page, its search and its keys.
#include <regex>
#include <sstream>

#include "host/page/page_fixture.hpp"

namespace lab {
namespace {

TEST_F(Page, TheAddressNamesWhatIsOpen) {
  const SimulatedFabric fabric(managed_tree(14));
  fabric.set_counter(managed("leaf2"), 21, "PortRcvErrors", 9035);
  open(fabric.run("pmactl sweep --html"));
  const auto title = [&] { return browser.count("#inspector h2") > 0 ? browser.text("#inspector h2") : ""; };
  const auto shows = [&](const std::string& wanted) { return eventually([&] { return title() == wanted; }); };

  std::vector<std::pair<std::string, std::string>> opened;
  for (const char* selector : {"#findings a.kind", "#inspector td a", "#inspector .jack.fault"}) {
    browser.click(selector);
    opened.emplace_back(browser.evaluate("location.hash"), title());
  }
  using testing::Pair;
  EXPECT_THAT(opened,
              ElementsAre(Pair(testing::StartsWith("#finding="), "errors: leaf2 port 21 ↔ spine1 port 2"),
                          Pair("#node=0x0c42a103005dd860", managed("leaf2")),
                          Pair("#cable=0x0c42a103005dd860.21-0x0c42a103005dd800.2",
                               "leaf2 port 21 ↔ spine1 port 2")));
  browser.reload();
  EXPECT_EQ(title(), opened[2].second);
  for (const std::string& earlier : {opened[1].second, opened[0].second, std::string()}) {
    browser.go_back();
    EXPECT_TRUE(shows(earlier)) << earlier;
  }

  // A later page has other findings, and the links still hold.
  fabric.set_counter(managed("leaf1"), 1, "PortRcvErrors", 20'000);
  open(fabric.run("pmactl sweep --html"));
  for (const auto& [address, its_title] : opened) {
    browser.open(file + address);
    EXPECT_TRUE(shows(its_title)) << address;
  }

  browser.click("#map .bundle");
  browser.reload();
  EXPECT_THAT(browser.text("#bundle"), HasSubstr("gpu[001-008]"));
  browser.type("body", Browser::kEscape);
  EXPECT_EQ(browser.count("#inspector:not([hidden]), #bundle:not([hidden])"), 1);
  browser.type("body", Browser::kEscape);
  EXPECT_EQ(browser.count("#bundle:not([hidden])"), 0);
  EXPECT_EQ(browser.evaluate("location.hash"), "");
}

TEST_F(Page, FindsWhateverItOrACommandPrints) {
  const SimulatedCables cables(managed_tree(2), gpu(16));
  write_text(cables.fabric.file("names"), "0x0c42a103005dd860 \"rack7-leaf\"\n");
  open(cables.run("pmactl sweep --phy --html --node-name-map names"));
  const std::string uplink = "leaf1 port 21 ↔ spine1 port 1";
  const std::string own_cable = "rack7-leaf port 1 ↔ gpu009 mlx5_0 port 1";
  const std::string leaf_lid = std::to_string(cables.lid_of(managed("leaf1")));
  const std::vector<std::pair<std::string, std::vector<std::string>>> forms{
      {uplink,
       {"leaf1 port 21", "leaf1 21", "LEAF1/21", "MF0;leaf1:MQM8700/U1 port 21", "spine1 1",
        "0x0c42a103005dd840 21", uplink,
        "errors      MF0;leaf1:MQM8700/U1 port 21  MF0;spine1:MQM8700/U1 port 1", "leaf1,21,spine1,1",
        R"([21] "S-0c42a103005dd800"[1] # "MF0;spine1:MQM8700/U1" lid 3 4xHDR)",
        "lid " + leaf_lid + " port 21", R"(pmad_fabric_port_up{guid="0x0c42a103005dd840",port="21"} 1)",
        cables.serial_at(managed("leaf1"), 21),
        "serial " + cables.serial_at(managed("leaf1"), 21) + " (MFS1S00-H020V)"}},
      {own_cable,
       {"gpu009 mlx5_0 port 1", "gpu009 mlx5_0/1", "rack7-leaf 1", "leaf2 1", "0xb8599f0300a1b291",
        "b859:9f03:00a1:b291", "fe80::b859:9f03:a1:b291",
        "default gid:     fe80:0000:0000:0000:b859:9f03:00a1:b291",
        "missing: gpu009 mlx5_0 (0xb8599f0300a1b291) port 1: no answer"}},
      {gpu(9),
       {"gpu009", "GPU009.cluster.example.org", "0xb8599f0300a1b290", "a1b290", "gpu[009-012]", "pu009"}},
      {managed("leaf1"),
       {"leaf1", "0xc42a103005dd840", leaf_lid, "MF0;leaf1:MQM8700/U1: 21 uplinks, most leaves have 22"}},
      {"rack7-leaf", {"rack7-leaf", "MF0;leaf2:MQM8700/U1"}},
      {"Nothing matches.", {"gpu099", "0x0002c90300000000"}}};
  for (const auto& [title, texts] : forms) {
    for (const std::string& text : texts) EXPECT_EQ(search_for(text), title) << text;
  }
  search_for("gpu[009-011,014]");
  browser.evaluate("search.dispatchEvent(new Event('input'))");
  EXPECT_THAT(all("#matches .match span:first-child"), ElementsAre(gpu(9), gpu(10), gpu(11), gpu(14)));

  std::istringstream ibstat(cables.fabric.must("env SIM_HOST='gpu009 mlx5_0' /usr/sbin/ibstat"));
  size_t lines = 0;
  for (std::string line; std::getline(ibstat, line);) {
    if (!std::regex_search(line, std::regex("Node GUID|Port GUID|Base lid"))) continue;
    EXPECT_THAT(search_for(line), HasSubstr(gpu(9))) << line;
    ++lines;
  }
  EXPECT_EQ(lines, 3);
}

TEST_F(Page, IsUsedByKeyboard) {
  const SimulatedFabric fabric(managed_tree());
  for (int host = 1; host <= 24; ++host) fabric.set_counter(gpu(host), 1, "PortRcvErrors", 9035);
  open(fabric.run("pmactl sweep --html"));
  browser.evaluate("document.querySelector('#map a').focus()");
  const auto top_of_search = [&] {
    return browser.evaluate("search.getBoundingClientRect().top").get<double>();
  };
  ASSERT_LT(top_of_search(), 0);

  browser.type(":focus", "/");
  EXPECT_EQ(browser.evaluate("document.activeElement.id"), "search");
  EXPECT_GE(top_of_search(), 0);
  browser.type(":focus", "leaf4" + std::string(Browser::kEnter));
  browser.type(":focus", std::string(Browser::kTab) + std::string(Browser::kTab));
  browser.type(":focus", Browser::kEnter);
  EXPECT_EQ(browser.text("#inspector h2"), "leaf4 port 1 ↔ gpu025 mlx5_0 port 1");
  browser.type(":focus", Browser::kEscape);
  EXPECT_EQ(browser.evaluate("document.activeElement.id"), "search");
}

}  // namespace
}  // namespace lab
