// The top of the page: the verdict, the faults, and what is not known.
#include <regex>

#include "harness/page_and_text.hpp"
#include "host/page/page_fixture.hpp"

namespace lab {
namespace {

TEST_F(Page, OpensOnTheFaultsAndLeadsToEachCable) {
  const SimulatedFabric fabric(fat_tree(14));
  fabric.must("pmactl sweep --json --output good.json");
  fabric.set_counter("leaf9", 21, "PortRcvErrors", 9035);
  fabric.set_counter("leaf2", 19, "PortXmitWait", 2'000'000'000);
  fabric.set_counter("leaf3", 1, "PortXmitDiscards", 900);
  fabric.console(R"(Unlink "leaf13")");
  const Result written = fabric.run("pmactl sweep --since good.json --html --check");
  EXPECT_EQ(written.status, 4);
  open(written);

  EXPECT_EQ(browser.text("h1"), "2 faults");
  EXPECT_THAT(
      browser.text("#findings"),
      ContainsRegex(
          "outage\\s+leaf13\\s.*host\\[234-251\\].*Next: Check its power.*"
          "errors\\s+leaf9 port 21 ↔ spine3 port 24\\s+leaf9 port 21: PortRcvErrors \\+9035\\s+Next: "));
  EXPECT_EQ(browser.count("#map .tier"), 3) << "spines, leaves and hosts";
  EXPECT_EQ(browser.text("#map .strip .sign.congested"), "≈");
  EXPECT_EQ(browser.evaluate("performance.getEntriesByType('resource').length"), 0);

  browser.click(".finding:nth-child(2) .ends a");
  EXPECT_THAT(details(), ContainsRegex("Node\\s+leaf9\\s+spine3\\s.*PortRcvErrors\\s+9,035\\s+0\\s"));
  browser.click("#inspector td a");
  EXPECT_EQ(browser.count("#inspector .jack"), 36);
  EXPECT_THAT(all("#inspector .jack.fault", "title"), ElementsAre("Port 21: spine3 port 24, fault"));
  EXPECT_THAT(details(), HasSubstr("host[162-179]"));

  browser.click("#map .bundle");
  EXPECT_THAT(browser.text("#bundle"), ContainsRegex("leaf0\\s+host\\[0-17\\]"));
  browser.click(".notes summary");
  EXPECT_TRUE(eventually([&] { return browser.count(".notes .finding") == 1; }));
}

TEST_F(Page, ListsAndMarksTheHostsThatWereNotRead) {
  const SimulatedFabric fabric(managed_tree());
  for (const int host : {7, 20}) fabric.console(fmt::format("Error \"{}\" 100 18", gpu(host)));
  open(fabric.run("pmactl sweep -t 100 --html"));

  EXPECT_EQ(browser.text("h1"), "No fault found, but not everything is known");
  EXPECT_THAT(all("#findings .finding.unknown .body"),
              ElementsAre(ContainsRegex("^gpu007 mlx5_0 port 1\\s+no answer from LID"),
                          ContainsRegex("^gpu020 mlx5_0 port 1\\s+no answer from LID")));
  EXPECT_THAT(all("#map .hosts.unknown .name"), ElementsAre("gpu[001-008]", "gpu[017-024]"));
  search_for("leaf1");
  EXPECT_THAT(all("#inspector .jack.unknown", "title"),
              ElementsAre("Port 7: gpu007 mlx5_0 port 1, cannot be judged"));
  search_for("leaf1 7");
  EXPECT_THAT(details(),
              ContainsRegex("Not read\\s+-\\s+.\\s*no answer from LID.*PortRcvErrors\\s+0\\s+not read"));
  EXPECT_EQ(browser.count(".sign.ok"), 0);
}

TEST_F(Page, GivesACableItsTickOnlyIfBothEndsWereRead) {
  const SimulatedFabric fabric("Hca 1 \"left\"\n[1] \"right\"[1]\n\nHca 1 \"right\"\n[1] \"left\"[1]\n");
  open(fabric.run("pmactl sweep --html"));
  EXPECT_THAT(browser.text("#map .tiles"),
              ContainsRegex("✓\\s+left port 1\\s+active, .*4X SDR.\\s+right port 1"));

  fabric.console(R"(Error "right" 100 18)");
  open(fabric.run("pmactl sweep -t 100 --html"));
  EXPECT_EQ(browser.count("#map .tiles .sign.unknown"), 1);
  EXPECT_EQ(browser.count(".sign.ok"), 0);
}

TEST_F(Page, SaysWhatTheTextSaysOfAPhysicalLayerThatWasNotRead) {
  const SimulatedFabric fabric(managed_tree(2));
  const Result text = fabric.run("pmactl sweep --phy");
  ASSERT_THAT(text.out, HasSubstr("physical layer: read at 0 of 40 cable ends\n  not available at 40: "));
  const Result page = fabric.run("pmactl sweep --phy --html");
  EXPECT_THAT(disagreements(page.out, std::regex_replace(text.out, std::regex("\n  "), "\n")),
              testing::IsEmpty());
  open(page);

  EXPECT_EQ(browser.text("h1"), "No fault found, but not everything is known");
  EXPECT_THAT(browser.text("#verdict"), ContainsRegex("read at 0 of 40 cable ends\\s+not available at 40: "));
  search_for("leaf1 21");
  EXPECT_THAT(details(), ContainsRegex("not everything is known.*Not available"));
  EXPECT_EQ(browser.count(".sign.ok"), 0);
}

TEST_F(Page, IsNotGreenForAWarningOrAKnownFault) {
  SimulatedCables cables(managed_tree(2), gpu(16));
  cables.set_port(gpu(3), 1, {{"code", 15}, {"message", "Bad signal integrity"}});
  open(cables.run("pmactl sweep --phy --html"));
  EXPECT_EQ(browser.text("h1"), "No fault, but 1 warning");

  cables.must("pmactl sweep --record fabric.db");
  cables.fabric.set_counter(managed("leaf2"), 21, "PortRcvErrors", 400);
  cables.must("pmactl sweep --record fabric.db");
  cables.must("pmactl ack --record fabric.db leaf2 21 --until 7d -m 'spare on order'");
  open(cables.run("pmactl faults --record fabric.db --html"));
  EXPECT_EQ(browser.text("h1"), "No open fault, but 1 known");
  EXPECT_THAT(browser.text("#findings"),
              ContainsRegex("^Known faults.*still open · known until .*spare on order"));
  EXPECT_EQ(browser.count(".sign.ok"), 0);
  browser.click("#findings .ends a");
  EXPECT_THAT(details(), ContainsRegex("PortRcvErrors\\s+\\+400\\s+none"));
}

TEST_F(Page, ShowsOtherPeoplesTextAsText) {
  SimulatedCables cables(managed_tree(2), gpu(16));
  const std::string hostile = "</script><img src=x onerror=alert(1)><!--";
  cables.set_port(gpu(11), 1, {{"vendor", "<b>bold</b>"}, {"symbol_ber", 1e-10}});
  write_text(cables.fabric.file("names"), fmt::format("0x0c42a103005dd860 \"{}\"\n", hostile));
  open(cables.run("pmactl sweep --phy --html --node-name-map names"));

  EXPECT_EQ(search_for("0c42a103005dd860"), hostile);
  EXPECT_EQ(search_for(cables.serial_at(gpu(11), 1)), hostile + " port 3 ↔ gpu011 mlx5_0 port 1");
  EXPECT_THAT(details(), AllOf(HasSubstr("<b>bold</b>"), ContainsRegex("Symbol BER[^\n]*1.0e-10")));
  browser.open(file + "#node=%3Cimg%20src%3Dx%3E");
  EXPECT_TRUE(eventually(
      [&] { return occurrences(details(), "names <img src=x>, which this report does not") == 1; }));
  EXPECT_EQ(browser.count("img"), 0);
}

TEST_F(Page, TheInstalledProgramNeedsNoOtherFileForIt) {
  const SimulatedFabric fabric(managed_tree(2));
  fabric.must("pmactl sweep --record fabric.db -i 0.01 -c 2");
  must("env DESTDIR={} cmake --install '{}' --prefix /usr", fabric.file("root"), PMAD_BUILD_DIR);
  must("strace -o {0} -e trace=%file {1} explain --record {2} --html --output {3}", folder / "trace",
       fabric.file("root/usr/bin/pmactl"), fabric.file("fabric.db"), folder / "page.html");
  EXPECT_THAT(read_text(folder / "trace"), AllOf(HasSubstr("fabric.db"), Not(HasSubstr(PMAD_SOURCE_DIR))));
  browser.open(folder / "page.html");
  EXPECT_THAT(browser.text("#map"), HasSubstr("leaf1"));
}

}  // namespace
}  // namespace lab
