// An operator's month on the shipped pmactl, whose clock is put forward between its rounds. Prometheus then
// evaluates the shipped alerts on all the metrics that it wrote.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <chrono>
#include <regex>
#include <sstream>
#include <string>
#include <vector>

#include "harness/prometheus.hpp"
#include "harness/simulated_cables.hpp"
#include "harness/whole_numbers.hpp"
#include "harness/wrong_clock.hpp"

namespace lab {
namespace {

using std::chrono::minutes;
using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

constexpr uint64_t kWordsOfADay = 50'000'000'000'000;

std::string switch_called(std::string_view kind, int number) {
  return fmt::format("MF0;{}{}:MQM8700/U1", kind, number);
}
std::string gpu(int number) { return fmt::format("gpu{:02} mlx5_0", number); }

// Ports 1 to 4 of each leaf have GPU hosts, port 5 a storage server at EDR, port 6 a service host, and ports
// 11 to 14 the four spines.
std::string two_leaves_and_four_spines() {
  std::string hosts;
  std::string switches;
  std::vector<std::string> spines(4);
  const auto line = [](int port, const std::string& to, int its_port, bool is_slow = false) {
    return fmt::format("[{}] \"{}\"[{}] # lid 0 4x{}\n", port, to, its_port, is_slow ? "EDR" : "HDR");
  };
  for (int leaf = 1; leaf <= 2; ++leaf) {
    const std::string name = switch_called("leaf", leaf);
    switches += fmt::format("\nSwitch 14 \"{}\"\n", name);
    for (const int port : {6, 1, 2, 3, 4, 5}) {
      const std::string host = port <= 4 ? gpu((4 * leaf) - 4 + port)
                                         : fmt::format("{}{} mlx5_0", port == 5 ? "store" : "admin", leaf);
      hosts += fmt::format("Hca 1 \"{}\"\n{}\n", host, line(1, name, port, port == 5));
      switches += line(port, host, 1, port == 5);
    }
    for (int spine = 1; spine <= 4; ++spine) {
      switches += line(10 + spine, switch_called("spine", spine), leaf);
      spines[spine - 1] += line(leaf, name, 10 + spine);
    }
  }
  for (int spine = 1; spine <= 4; ++spine)
    switches += fmt::format("\nSwitch 2 \"{}\"\n{}", switch_called("spine", spine), spines[spine - 1]);
  return hosts + switches;
}

class Month : public testing::Test {
 protected:
  Month() {
    write_text(fabric.file("plan.csv"), std::regex_replace(fabric.must("pmactl sweep --csv --all"),
                                                           std::regex("(store2.*?)4X EDR"), "$1"));
    for (int host = 1; host <= 8; ++host) set_traffic(gpu(host), 1, kWordsOfADay);
    round(1min);
  }

  Result pmactl(std::string_view arguments) const {
    return cables.run(fmt::format("{} pmactl {} --record fabric.db", clock_.wrapper(), arguments));
  }
  std::string say(std::string_view arguments) const {
    const Result result = pmactl(fmt::format("{} --author ops", arguments));
    EXPECT_EQ(result.status, 0) << arguments << ": " << result.err;
    return result.out;
  }
  void expect_healthy() const {
    const Result result = pmactl("faults");
    EXPECT_EQ(result.status, 0);
    EXPECT_THAT(result.out, testing::MatchesRegex("no open fault; 20 links up; last round [0-9.]+ s ago\n"));
  }

  // A round each minute, or every three hours while nothing happens.
  void wait(minutes span) {
    for (const minutes end = elapsed_ + span; elapsed_ < end;) round(end - elapsed_ >= 3h ? 3h : 1min);
  }
  void wait_for_day(int day) {
    round(3h - (elapsed_ % 3h));
    wait((24h * day) - elapsed_);
  }

  void set_traffic(const std::string& node, int port, uint64_t words) const {
    for (const char* counter : {"PortXmitData", "PortRcvData"})
      fabric.set_counter(node, port, counter, words);
  }
  void unlink(const std::string& node, std::string_view port = "") const {
    fabric.console(fmt::format(R"(Unlink "{}"{})", node, port));
  }
  void relink(const std::string& node, std::string_view port = "") const {
    fabric.console(fmt::format(R"(ReLink "{}"{})", node, port));
  }

  SimulatedCables cables{two_leaves_and_four_spines(), "store1 mlx5_0"};
  const SimulatedFabric& fabric = cables.fabric;
  const std::string leaf1 = switch_called("leaf", 1);
  const std::string leaf2 = switch_called("leaf", 2);
  std::vector<Scrapes> scrapes;

 private:
  void round(minutes step) {
    if (!scrapes.empty()) scrapes.back().minutes += static_cast<size_t>(step.count()) - 1;
    clock_.set_ahead_by(elapsed_ += step);
    const Result result =
        pmactl(fmt::format("sweep -i {} -c 1 --plan plan.csv --prometheus", 60 * step.count()));
    ASSERT_THAT(result.status, testing::AnyOf(0, 3)) << result.err;
    std::string metrics;
    std::istringstream lines(result.out);
    for (std::string line; std::getline(lines, line);) {
      if (rules_.find(line.substr(0, line.find('{'))) != std::string::npos) metrics += line + '\n';
    }
    scrapes.push_back({metrics, 1});
  }

  const std::string rules_ = read_text(PMAD_SOURCE_DIR "/config/fabric_alerts.yml");
  WrongClock clock_;
  minutes elapsed_{};
};

TEST_F(Month, PagesOnceForEachRealFaultAndNeverOtherwise) {
  Alerts pages;
  const auto expect_page = [&](std::string_view alert, const std::string& node, int port) {
    ++pages[fmt::format("InfinibandFabric{} {} {}", alert, node, port)];
  };

  // Both storage servers run at EDR on purpose, and the plan says so of one.
  EXPECT_THAT(pmactl("faults").out, AllOf(HasSubstr("store2"), Not(HasSubstr("store1"))));
  say("resolve store2 --rate-is-right");
  wait(1min);
  wait_for_day(2);
  expect_healthy();
  EXPECT_EQ(pmactl("explain -w 'gpu[01-08],store[1-2]' --since 1d").status, 0);

  // A host's cable goes bad. The host is drained and idle, and the spare takes four days.
  const std::string bad_serial = cables.serial_at(leaf1, 3);
  fabric.set_counter(leaf1, 3, "PortRcvErrors", 400);
  wait(5min);
  expect_page("CableFault", leaf1, 3);
  fabric.set_counter(gpu(3), 1, "SymbolErrorCounter", 9000);
  wait_for_day(3);
  const Result open = pmactl("faults");
  EXPECT_EQ(open.status, 4);
  EXPECT_THAT(open.out, AllOf(has_whole("PortRcvErrors +400"), HasSubstr(bad_serial + " (MFS1S00-H020V)"),
                              HasSubstr("advice for errors")));
  EXPECT_THAT(pmactl("faults --drain").out, StartsWith("drain gpu03 errors at "));
  say("ack gpu03 --until 7d -m 'spare on order'");
  EXPECT_EQ(pmactl("faults").status, 0);
  wait_for_day(6);
  unlink(gpu(3));
  fabric.set_counter(leaf1, 3, "SymbolErrorCounter", 30'000);
  wait(8min);
  for (const auto& [node, port] : {std::pair(leaf1, 3), std::pair(gpu(3), 1)}) {
    cables.set_port(node, port, {{"serial", "MT2207FT0099"}});
    fabric.set_counter(node, port, "LinkDownedCounter", 1);
  }
  relink(gpu(3));
  fabric.route();
  wait(1min);
  expect_healthy();
  EXPECT_THAT(pmactl("faults --drain").out, HasSubstr("resume gpu03 it has a new cable\n"));
  EXPECT_THAT(pmactl("explain --since 5d").out,
              AllOf(StartsWith("ended "), HasSubstr("new cable at"), HasSubstr("\n1 fault on")));
  EXPECT_THAT(pmactl("explain -w 'gpu[01-04]' --since 5d --until 3d").out, has_whole("PortRcvErrors +400"));

  // An uplink's fault is known for two days, and returns.
  wait_for_day(9);
  fabric.set_counter(leaf2, 11, "PortRcvErrors", 70);
  wait(5min);
  say("ack leaf2 11 --until 2d");
  wait_for_day(12);
  for (int time = 0; time < 2; ++time) expect_page("CableFault", leaf2, 11);
  say("resolve leaf2 11 -m 'cleaned both ends'");
  expect_healthy();

  // The spines are upgraded one at a time.
  wait_for_day(14);
  say("downtime 'spine[1-4]' --until 2h -m firmware");
  for (int spine = 1; spine <= 4; ++spine) {
    unlink(switch_called("spine", spine));
    fabric.route();
    wait(8min);
    EXPECT_EQ(pmactl("faults").status, 0);
    relink(switch_called("spine", spine));
    fabric.route();
    wait(1min);
  }
  wait_for_day(15);
  EXPECT_THAT(pmactl("explain --since 2d").out,
              AllOf(HasSubstr("downtime of spine[1-4] (ops: firmware)"), HasSubstr("\nno fault on")));
  EXPECT_THAT(pmactl("explain -w gpu01,gpu05 --since 2d").out,
              AllOf(HasSubstr("in a downtime"), HasSubstr("\n4 faults on")));

  // The GPU hosts are rebooted.
  wait_for_day(17);
  for (int host = 1; host <= 8; ++host) unlink(gpu(host));
  wait(5min);
  EXPECT_THAT(pmactl("faults").out, ContainsRegex("CAUSE\ndown +gpu\\[01-08\\] [^\n]*\nadvice"));
  for (int host = 1; host <= 8; ++host) {
    set_traffic(gpu(host), 1, 0);
    relink(gpu(host));
  }
  fabric.route();
  wait(2min);
  expect_healthy();
  EXPECT_THAT(pmactl("explain --since 30m").out,
              ContainsRegex("^note +gpu\\[01-08\\] restarted, [^\n]* to [^\n]*\nno fault on"));

  // One spine restarts by itself within two minutes, and another dies for an hour.
  for (const auto& [spine, length] : {std::pair(2, 2min), std::pair(3, 60min)}) {
    wait_for_day(17 + spine);
    unlink(switch_called("spine", spine));
    fabric.route();
    wait(2min);
    wait(length - 2min);
    relink(switch_called("spine", spine));
    fabric.route();
    wait(2min);
    expect_healthy();
    expect_page("SwitchDown", switch_called("spine", spine), 0);
  }

  // A link is not back when a downtime ends. It is reseated, and its traffic shows that it is sound.
  wait_for_day(22);
  say("downtime spine4 --until 20m");
  unlink(leaf1, "[14]");
  fabric.route();
  wait(19min);
  EXPECT_EQ(pmactl("faults").status, 0);
  wait(11min);
  expect_page("LinkDown", leaf1, 14);
  relink(leaf1, "[14]");
  fabric.route();
  wait_for_day(23);
  EXPECT_EQ(pmactl("faults").status, 4);
  set_traffic(leaf1, 14, kWordsOfADay);
  set_traffic(switch_called("spine", 4), 1, kWordsOfADay);
  wait(1min);
  expect_healthy();

  // The errors come back on the new cable. They are acknowledged, and then get worse.
  wait_for_day(26);
  fabric.set_counter(leaf1, 3, "PortRcvErrors", 450);
  wait(5min);
  expect_page("CableFault", leaf1, 3);
  EXPECT_THAT(pmactl("faults").out, AllOf(HasSubstr("again after a new cable"), HasSubstr("suspect a port")));
  say("ack leaf1 3 --until 30d");
  wait_for_day(28);
  fabric.set_counter(leaf1, 3, "PortRcvErrors", 9000);
  wait(5min);
  expect_page("CableFault", leaf1, 3);
  wait_for_day(30);

  EXPECT_EQ(objections_to_history(pages, scrapes), "");
}

}  // namespace
}  // namespace lab
