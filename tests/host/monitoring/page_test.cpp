// The page of `sweep --html` and `explain --html`, in a real browser.
#include <gmock/gmock.h>

#include "harness/browser.hpp"
#include "harness/simulated_cables.hpp"

namespace lab {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::IsEmpty;

class Page : public testing::Test {
 protected:
  void TearDown() override { EXPECT_THAT(browser.take_complaints(), IsEmpty()); }

  void open(const SimulatedFabric& fabric, const Result& written) {
    EXPECT_THAT(written.out, testing::StartsWith("<!DOCTYPE html>")) << written.err;
    write_text(fabric.file("page.html"), written.out);
    browser.open(fabric.file("page.html"));
  }

  void search_for(const std::string& text) {
    browser.evaluate("document.querySelector('#search').value = ''");
    browser.type("#search", text + std::string(Browser::kEnter));
  }

  Browser browser;
};

TEST_F(Page, OpensOnTheFaultsAndLeadsToEachCable) {
  const SimulatedFabric fabric(fat_tree(14));
  fabric.must("pmactl sweep --json --output good.json");
  fabric.set_counter("leaf9", 21, "PortRcvErrors", 9035);
  fabric.set_counter("leaf2", 19, "PortXmitWait", 2'000'000'000);
  fabric.set_counter("leaf3", 1, "PortXmitDiscards", 900);
  fabric.console(R"(Unlink "leaf13")");
  const Result written = fabric.run("pmactl sweep --since good.json --html --check");
  EXPECT_EQ(written.status, 4);
  open(fabric, written);

  EXPECT_EQ(browser.text("h1"), "2 faults");
  EXPECT_THAT(browser.text("#findings"),
              ContainsRegex("outage\\s+leaf13\\s.*host\\[234-251\\].*Next: Check its power.*"
                            "errors\\s+leaf9 port 21.*spine3 port 24\\s+PortRcvErrors \\+9035\\s+Next: "));
  EXPECT_EQ(browser.count("#map .tier"), 3) << "spines, leaves and hosts";
  EXPECT_EQ(browser.text("#map .strip .sign.congested"), "≈");
  EXPECT_EQ(browser.evaluate("performance.getEntriesByType('resource').length"), 0);

  browser.click(".finding:nth-child(2) .ends button");
  EXPECT_THAT(browser.text("#inspector"),
              ContainsRegex("Node\\s+leaf9\\s+spine3\\s.*PortRcvErrors\\s+9,035\\s+0\\s"));
  browser.click("#inspector td button");
  EXPECT_EQ(browser.count("#inspector .jack"), 36);
  EXPECT_EQ(browser.evaluate("document.querySelector('#inspector .jack.fault').title"),
            "Port 21: spine3 port 24, fault");
  EXPECT_THAT(browser.text("#inspector"), HasSubstr("host[162-179]"));

  browser.click("#map .bundle");
  EXPECT_THAT(browser.text("#bundle"), ContainsRegex("leaf0\\s+host\\[0-17\\]"));
  browser.click(".notes summary");
  EXPECT_TRUE(eventually([&] { return browser.count(".notes .finding") == 1; }));

  const auto background = [&](int width, const char* media, const char* scheme) {
    browser.emulate(width, media, scheme);
    EXPECT_LE(browser.evaluate("document.documentElement.scrollWidth"), width) << media;
    return browser.evaluate("getComputedStyle(document.querySelector('#map')).backgroundColor");
  };
  EXPECT_EQ(background(360, "screen", "light"), "rgb(255, 255, 255)");
  EXPECT_NE(background(1400, "screen", "dark"), "rgb(255, 255, 255)");
  EXPECT_EQ(background(720, "print", "dark"), "rgb(255, 255, 255)");
}

TEST_F(Page, FindsByKeyboardAndShowsOtherPeoplesTextAsText) {
  SimulatedCables cables(2);
  const std::string hostile = "</script><img src=x onerror=alert(1)><!--";
  cables.set_port("host20", 1, {{"vendor", "<b>bold</b>"}, {"symbol_ber", 1e-10}});
  const auto ends = nlohmann::json::parse(cables.run("pmactl cable --json leaf1 3").out).at("ends");
  const std::string guid = ends.at(0).at("node_guid");
  write_text(cables.fabric.file("names"), fmt::format("{} \"{}\"\n", guid, hostile));
  open(cables.fabric, cables.run("pmactl sweep --phy --html --node-name-map names"));

  browser.type("body", "/");
  EXPECT_EQ(browser.evaluate("document.activeElement.id"), "search");
  search_for(guid.substr(2));
  EXPECT_EQ(browser.text("#inspector h2"), hostile);
  browser.type("#inspector", std::string(Browser::kTab) + std::string(Browser::kTab));
  browser.type(":focus", Browser::kEnter);
  EXPECT_THAT(browser.text("#inspector"), HasSubstr("host18"));
  browser.type(":focus", Browser::kEscape);
  EXPECT_EQ(browser.evaluate("document.activeElement.id"), "search");

  search_for(cables.serial_at("host20", 1));
  EXPECT_THAT(browser.text("#inspector"),
              AllOf(HasSubstr("<b>bold</b>"), ContainsRegex("Symbol BER[^\n]*1e-10")));
  search_for("HOST3");
  EXPECT_EQ(browser.text("#inspector h2"), "host3");
  EXPECT_EQ(browser.count("img"), 0);
}

TEST_F(Page, FromARecordHasATimeLineAndTheJobsLinks) {
  const SimulatedFabric fabric(fat_tree(4));
  const auto record_a_round = [&] { fabric.must("pmactl sweep --record fabric.db"); };
  record_a_round();
  fabric.set_counter("leaf1", 3, "PortRcvErrors", 400);
  fabric.set_counter("leaf3", 3, "PortRcvErrors", 500);
  record_a_round();
  open(fabric, fabric.run("pmactl explain --record fabric.db -w 'host[1,20]' --html"));

  EXPECT_EQ(browser.text("h1"), "1 fault");
  EXPECT_THAT(browser.text("#findings"),
              ContainsRegex("leaf1 port 3.*host20 port 1.*PortRcvErrors \\+400; a host's own cable"));
  EXPECT_EQ(browser.count("#timeline .bar.fault"), 1);
  EXPECT_EQ(browser.count("#timeline .bar.gap"), 1) << "the record began within the hour";
  EXPECT_EQ(browser.count("#map .box.job"), 4) << "two leaves and both spines";
  EXPECT_EQ(browser.count("#map .box.outside"), 2);
  browser.click("#timeline button");
  EXPECT_THAT(browser.text("#inspector"), ContainsRegex("PortRcvErrors\\s+400\\s+0\\s"));
}

TEST_F(Page, TheInstalledProgramWritesTheSame) {
  const SimulatedFabric fabric(fat_tree(2));
  fabric.must("pmactl sweep --record fabric.db -i 0.01 -c 2");
  must("env DESTDIR={} cmake --install '{}' --prefix /usr", fabric.file("root"), PMAD_BUILD_DIR);
  const std::string flags =
      fmt::format("explain --record fabric.db --html --since @1 --until @{}", std::time(nullptr));
  const Result installed = fabric.run("root/usr/bin/pmactl " + flags);
  EXPECT_EQ(installed.out, fabric.run("pmactl " + flags).out);
  open(fabric, installed);
  EXPECT_THAT(browser.text("#map"), HasSubstr("leaf1"));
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
  open(fabric, fabric.run("pmactl sweep --html"));
  EXPECT_EQ(browser.text("h1"), "No fault");
  EXPECT_EQ(browser.count("#map .box"), 5);
  EXPECT_EQ(browser.count("#map path[d*=Q]"), 5);
}

TEST_F(Page, ShowsTwoHostsBackToBack) {
  const SimulatedFabric fabric("Hca 1 \"left\"\n[1] \"right\"[1]\n\nHca 1 \"right\"\n[1] \"left\"[1]\n");
  open(fabric, fabric.run("pmactl sweep --html"));
  EXPECT_THAT(browser.text("#map .tiles"), ContainsRegex("left port 1\\s+4X SDR\\s+right port 1"));
}

}  // namespace
}  // namespace lab
