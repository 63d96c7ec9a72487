// The page of a record.
#include <ctime>

#include "harness/whole_numbers.hpp"
#include "harness/wrong_clock.hpp"
#include "host/page/page_fixture.hpp"

namespace lab {
namespace {

// The night in which Berlin's clocks go back from 03:00 to 02:00. Rounds are ten minutes apart.
class PageOfANight : public Page {
 protected:
  static constexpr time_t kMidnight = 1'792'879'200;  // 2026-10-25T00:00+02:00

  Result pmactl(std::string_view arguments) const {
    clock_.set_ahead_by(std::chrono::seconds(kMidnight - std::time(nullptr)) + now + 5s);
    return cables.run(fmt::format("env TZ=Europe/Berlin {} pmactl {}", clock_.wrapper(), arguments));
  }

  // The last round is before `end`.
  void record_until(std::chrono::minutes end, std::string_view flags = "") {
    for (; now < end; now += 10min) pmactl(fmt::format("sweep --record fabric.db {}", flags));
  }

  void change(std::string_view how) const {
    cables.fabric.console(how);
    cables.fabric.route();
  }

  void explain(std::string_view arguments) {
    open(pmactl(fmt::format("explain --record fabric.db --html {}", arguments)));
  }

  double left_of(const std::string& element) const {
    return browser.evaluate(element + ".getBoundingClientRect().left");
  }

  SimulatedCables cables{managed_tree(), gpu(8)};
  const SimulatedFabric& fabric = cables.fabric;
  std::chrono::minutes now{};

 private:
  WrongClock clock_;
};

TEST_F(PageOfANight, TellsItsStoryInOrderAndAtTheRightHours) {
  record_until(10min, "--phy");
  record_until(40min);
  change(fmt::format("Unlink \"{}\"", managed("leaf2")));
  record_until(70min);
  change(fmt::format("ReLink \"{}\"", managed("leaf2")));
  record_until(160min);
  fabric.set_counter(gpu(30), 1, "SymbolErrorCounter", 6000);
  record_until(310min);
  fabric.set_counter(managed("leaf3"), 21, "PortRcvErrors", 400);
  record_until(330min);
  fabric.set_counter(managed("leaf3"), 21, "PortRcvErrors", 1200);
  record_until(360min);
  change(fmt::format("Unlink \"{}\"[21]", managed("leaf3")));
  record_until(390min);
  explain("");

  EXPECT_THAT(all("#timeline li .name"),
              ElementsAre("outage leaf2", "errors leaf4 port 6 ↔ gpu030 mlx5_0 port 1",
                          "down leaf3 port 21 ↔ spine1 port 3", "reroute The routes"))
      << "the leaf's hosts went and came with it";
  EXPECT_THAT(
      browser.text("#findings"),
      AllOf(ContainsRegex("still open\\s+since 04:00\\s+04:00-04:30 +leaf3 port 21: PortRcvErrors \\+1200\\s+"
                          "since 04:50 +link is down"),
            ContainsRegex("leaf2:MQM8700/U1 +ended\\s+00:30-01:10\\s+was gone from the fabric"),
            HasSubstr("02:30+02:00 to 02:40+02:00")));
  EXPECT_THAT(pmactl("explain --record fabric.db").out,
              ContainsRegex("link is down \\(since 04:50\\), .*since 04:00"));

  const auto tick = [&](std::string_view label) {
    return left_of(fmt::format(
        "[...document.querySelectorAll('#timeline .axis span')].find((one) => one.innerText === '{}')",
        label));
  };
  const auto bar = [&](std::string_view start) {
    return left_of(fmt::format("document.querySelector('#timeline .bar[title^=\"{}\"]')", start));
  };
  EXPECT_THAT(all("#timeline .axis span"), ElementsAre("02:00+02:00", "02:00+01:00", "04:00"));
  EXPECT_NEAR(bar("04:00-04:30"), tick("04:00"), 2);
  EXPECT_NEAR(bar("02:30+02:00"), tick("02:00+02:00") + ((tick("04:00") - tick("02:00+02:00")) / 6), 2);

  browser.click("#timeline .bar[title*='link is down']");
  EXPECT_EQ(browser.text("#inspector h2"), "down: leaf3 port 21 ↔ spine1 port 3");
  EXPECT_THAT(details(), ContainsRegex("Serial number\\s+" + cables.serial_at(managed("leaf3"), 21)));
  EXPECT_THAT(all("#inspector .count", "title"),
              testing::IsSupersetOf({ContainsRegex("^\\+400 from 0[34]:[05].* to 04:1"),
                                     ContainsRegex("^\\+800 from 04:[12].* to 04:3")}));
  search_for(cables.serial_at(gpu(5), 1));
  EXPECT_THAT(
      details(),
      ContainsRegex(
          "^leaf1 port 5 .*No fault was found\\..*Time counted\\s+6.3 h\\s+6.3 h\\s+Errors\\s+none\\s+none"));
  browser.click("#timeline .bar[title*='was gone']");
  EXPECT_THAT(details(), ContainsRegex("^outage: leaf2.*Hosts: gpu\\[009-016\\]"));
}

TEST_F(PageOfANight, CountsWhatWasCountedAndNoZeroForTheRest) {
  record_until(20min);
  fabric.set_counter(gpu(20), 1, "SymbolErrorCounter", 6000);
  record_until(30min);
  change(fmt::format("Unlink \"{}\"", gpu(20)));
  record_until(50min);
  now = 90min;
  record_until(110min);

  explain("");
  search_for("gpu020 1");
  EXPECT_THAT(details(), AllOf(ContainsRegex("Time counted\\s+50 min of 100 min\\s+20 min of 100 min\\s+"
                                             "SymbolErrorCounter\\s+none seen\\s+\\+6,000\\s"),
                               Not(HasSubstr("ot read"))));
  EXPECT_THAT(all("#timeline .bar.unknown", "title"), ElementsAre("00:40-01:30: not recorded"));

  explain("-w 'gpu[001,009]' --since '2026-10-25 00:50' --until '2026-10-25 01:20'");
  search_for("gpu009 1");
  EXPECT_THAT(details(), ContainsRegex("not everything is known.*Errors\\s+not recorded\\s+not recorded"));
  EXPECT_EQ(browser.count(".sign.ok"), 0);
}

TEST_F(PageOfANight, ShowsTheLinksOfAJobAndJudgesNoOthers) {
  record_until(10min);
  for (const char* leaf : {"leaf2", "leaf4"}) fabric.set_counter(managed(leaf), 3, "PortRcvErrors", 400);
  record_until(20min);
  write_text(fabric.file("names"), "0x0c42a103005dd860 \"rack7-leaf\"\n0xb8599f0300a1b2b0 \"dgx11 rail0\"\n");
  const Result written =
      pmactl("explain --record fabric.db -w gpu001,dgx11 --node-name-map names --html --output job.html");
  EXPECT_EQ(written.status, 4) << written.err;
  EXPECT_EQ(written.out, "");
  browser.open(fabric.file("job.html"));

  EXPECT_EQ(browser.text("h1"), "1 fault");
  EXPECT_THAT(browser.text("#findings"), ContainsRegex("rack7-leaf port 3 ↔ dgx11 rail0 port 1.*a host's own "
                                                       "cable\\s+rack7-leaf port 3: PortRcvErrors \\+400"));
  EXPECT_THAT(all("#map .box.job .name"), ElementsAre("spine1", "spine2", "leaf1", "rack7-leaf"));
  EXPECT_THAT(all("#map .box.outside .name"), ElementsAre("leaf3", "leaf4"));
  for (const char* name : {"dgx11", "gpu011"}) EXPECT_EQ(search_for(name), "dgx11 rail0");
  search_for("leaf4 3");
  EXPECT_THAT(details(), AllOf(HasSubstr("it was not judged"), Not(HasSubstr("No fault"))));
}

TEST_F(PageOfANight, AHostThatIsGoneKeepsItsOwnCable) {
  record_until(20min);
  fabric.set_counter(gpu(20), 1, "SymbolErrorCounter", 6000);
  record_until(30min);
  fabric.plug(gpu(21), 1, managed("leaf3"), 4);
  fabric.route();
  fabric.set_counter(gpu(21), 1, "PortXmitDiscards", 77);
  record_until(50min);
  explain("");

  EXPECT_EQ(search_for("gpu020"), "gpu020 mlx5_0");
  EXPECT_THAT(details(), AllOf(HasSubstr("not reached"), Not(HasSubstr("gpu021"))));
  EXPECT_EQ(search_for("gpu020 mlx5_0 port 1"), "leaf3 port 4 ↔ gpu020 mlx5_0 port 1");
  EXPECT_THAT(details(), AllOf(ContainsRegex("not how these ports are cabled now.*Now cabled to\\s+gpu021 "
                                             "mlx5_0 port 1\\s+it is gone.*\\+6,000"),
                               Not(HasSubstr("+77"))));
  EXPECT_EQ(search_for("leaf3 4"), "leaf3 port 4 ↔ gpu021 mlx5_0 port 1");
  EXPECT_THAT(details(), AllOf(has_whole("+77"), Not(HasSubstr("6,000"))));
  EXPECT_THAT(all("#map .hosts .name"), testing::Contains("gpu[017-019,021-024]"));
}

}  // namespace
}  // namespace lab
