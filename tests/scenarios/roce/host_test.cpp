// What a RoCE host says of itself, to its own pmactl and in band.
#include "harness/roce_rail.hpp"
#include "scenarios/health/health_scenario.hpp"

namespace lab {
namespace {

using testing::AllOf;
using testing::ContainsRegex;

class RoceHost : public testing::Test {
 protected:
  void start(const std::string& config = "") {
    daemon = std::make_unique<Daemon>(
        DaemonOptions{.config = fmt::format("exclude = [\"hca*\"]\nmax_age_ms = 0\nmetrics_file = \"{}\"\n{}",
                                            files / "metrics", config),
                      .flags = "--port 'rxe*'",
                      .wrapper = "setpriv --bounding-set=-net_admin"});
    begin_window();
  }
  void begin_window() {
    check(*daemon);
    since = "--since " + epoch_now();
  }

  // Both ways of asking give this.
  void expect_verdict(int status, const std::string& pattern, const std::string& flags = "") {
    EXPECT_THAT(check(*daemon, since + " " + flags), says(status, pattern));
    EXPECT_THAT(run("pmactl check --whole-host {} {} {}", since, flags, rail.address), says(status, pattern))
        << "in band";
  }
  // The driver's source rests after a reading, and what is planted meanwhile is found by the next.
  void await_verdict(int status, const std::string& pattern, const std::string& flags = "") {
    eventually([&] { return testing::Value(check(*daemon, since + " " + flags), says(status, pattern)); });
    expect_verdict(status, pattern, flags);
  }

  std::string metrics() {
    daemon->pmactl("reload");
    return read_text(files / "metrics");
  }

  const TempDir files;
  const RoceRail rail{1};
  std::unique_ptr<Daemon> daemon;
  std::string since;
};

TEST_F(RoceHost, ReadsWhatEthtoolAndDcbRead) {
  set_on_interface("eth1", "rx_pauses", 1200, 3);
  set_on_interface("eth1", "tx_pauses", 34, 3);
  set_on_interface("eth1", "uncorrectable_blocks", 56);
  set_on_interface("eth1", "discards", 78, 3);
  set_on_interface("eth1", "discards", 90, 0);
  set_on_interface("eth1", "rx_global_pauses", 11);
  must("sh -ec 'dcb app add dev eth1 dscp-prio 26:3; ethtool --set-fec eth1 encoding baser'");
  start();
  const auto has_count = [](const std::string& labels, int count) {
    return HasSubstr(
        fmt::format("pmad_ethernet_total{{device=\"rxe1\",port=\"1\",name={}}} {}\n", labels, count));
  };
  EXPECT_THAT(must("dcb -s pfc show dev eth1"),
              AllOf(HasSubstr("3:on"), ContainsRegex("requests[^\n]* 3:34 "),
                    ContainsRegex("indications[^\n]* 3:1200 ")));
  EXPECT_THAT(must("ethtool -I --show-fec eth1"),
              AllOf(HasSubstr("Active FEC encoding: BaseR"), HasSubstr("uncorrectable_blocks: 56")));
  EXPECT_THAT(must("ethtool -S eth1"),
              AllOf(HasSubstr("rx_prio3_discards: 78"), HasSubstr("rx_prio0_discards: 90")));
  EXPECT_THAT(
      metrics(),
      AllOf(has_count(R"("RcvPauses",priority="3")", 1200), has_count(R"("XmitPauses",priority="3")", 34),
            has_count(R"("UncorrectableFECBlocks")", 56), has_count(R"("LosslessDiscards",priority="3")", 78),
            has_count(R"("RcvDiscards",priority="0")", 90), Not(HasSubstr("RcvECNMarks"))));
  must("promtool check metrics <{}", files / "metrics");
  expect_verdict(0,
                 "MTU 9000, IPv4 GID index 1, IPv6 GID index none, PFC 3, trust DSCP, FEC BaseR\n +GIDs 0 v2 "
                 "link-local, 1 v2 IPv4.*"
                 "not available: RcvECNMarks, XmitCNPs, RcvCNPs\n",
                 "-v");

  // The places of the statistics move, and nothing is counted for that.
  must("dcb pfc set dev eth1 prio-pfc 3:off");
  await_verdict(0, "^OK: rxe1/1 is active[^\n]*\nwindow[^\n]*\nport.*PFC off.*not available[^\n]*\n$", "-v");
  EXPECT_THAT(must("ethtool -I -a eth1"), HasSubstr("rx_pause_frames: 11"));
  EXPECT_THAT(metrics(), AllOf(has_count(R"("RcvPauses")", 11), Not(HasSubstr("LosslessDiscards"))));
  EXPECT_THAT(daemon->pmactl("events"), says(0, "rxe1/1 set-up changed: PFC 3 to off"));
}

TEST_F(RoceHost, ADriverThatLacksAMeasureSaysSoAndOneThatFailsIsUnknown) {
  const Roce on_veth;
  start();
  EXPECT_THAT(check(*daemon, "-v -C rxe0"),
              says(0, "not available: CorrectedFECBits, UncorrectableFECBlocks, RcvPauses"));
  EXPECT_THAT(metrics(), Not(HasSubstr("pmad_ethernet_total{device=\"rxe0\"")));
  set_on_interface("eth1", "fails", 1);
  await_verdict(2, "^UNKNOWN: rxe1/1 eth1 \\(FEC: Input/output error\\) cannot be read");
  set_on_interface("eth1", "uncorrectable_blocks", 500);
  set_on_interface("eth1", "fails", 0);
  await_verdict(1, "^UNHEALTHY: rxe1/1 \\+500 uncorrectable FEC blocks");
}

TEST_F(RoceHost, ACongestedHostIsHealthyUntilItIsPausedForMostOfTheTime) {
  const CounterTree tree;
  tree.fill("rxe1/1", 0);
  const auto set_driver_counter = [&](const char* name, int value) {
    write_text(tree.path("rxe1/1", "x").parent_path().parent_path() / "hw_counters" / name,
               fmt::format("{}\n", value));
  };
  for (const char* name : {"np_ecn_marked_roce_packets", "np_cnp_sent", "rp_cnp_handled", "roce_adp_retrans",
                           "req_transport_retries_exceeded"})
    set_driver_counter(name, 0);
  start(tree.config());
  set_on_interface("eth1", "rx_paused_percent", 10, 3);
  set_on_interface("eth1", "rx_pauses", 52'000, 3);
  set_on_interface("eth1", "discards", 400, 0);
  set_on_interface("eth1", "corrected_bits_per_second", 1000);
  set_driver_counter("np_ecn_marked_roce_packets", 81'000);
  set_driver_counter("np_cnp_sent", 9000);
  set_driver_counter("rp_cnp_handled", 7000);
  set_driver_counter("roce_adp_retrans", 3);
  await_verdict(0, "^OK.*RcvECNMarks \\+81000", "-v");
  for (const char* note :
       {"was paused by the switch 52000 times on priority 3, [0-9]+% of", "RcvDiscards \\+400 on priority 0",
        "XmitCNPs \\+9000", "RcvCNPs \\+7000", "roce_adp_retrans \\+3"})
    EXPECT_THAT(check(*daemon, "-v " + since), says(0, std::string("\nnote +rxe1/1 ") + note));
  EXPECT_THAT(daemon->pmactl("events"), says(0, "rxe1/1 RcvPauses \\+52000 on priority 3"));
  EXPECT_THAT(daemon->log(), Not(HasSubstr("RcvPauses")));

  set_on_interface("eth1", "tx_paused_percent", 95, 3);
  begin_window();
  await_verdict(0, "^WARNING: rxe1/1 paused the switch for [0-9]+% of [^ ]+ m?s on priority 3");
  set_on_interface("eth1", "tx_paused_percent", 0, 3);
  begin_window();
  set_driver_counter("req_transport_retries_exceeded", 1);
  await_verdict(0, "^WARNING: rxe1/1 1 connection died after all retries at");
}

TEST_F(RoceHost, FindsEachFaultOfTheLink) {
  start();
  set_on_interface("eth1", "discards", 12, 3);
  await_verdict(0, "^WARNING: rxe1/1 dropped 12 packets on priority 3 despite PFC");
  set_on_interface("eth1", "storm_errors", 1);
  await_verdict(1, "^UNHEALTHY: rxe1/1 had a pause storm at " + kClockTime + R"( \(\+1 more\))");
  EXPECT_THAT(daemon->log(), HasSubstr("PauseStorms +1"));
  EXPECT_THAT(metrics(), HasSubstr(R"(kind="pause_storm",severity="fault")"));

  begin_window();
  must("sh -ec 'ip address del 198.18.1.1/24 dev eth1; ip address add 198.18.101.1/24 dev eth1'");
  rail.await_address("198.18.101.1");
  must("ip address add 198.18.1.1/24 dev eth1");
  rail.await_address(rail.address);
  await_verdict(1, "^UNHEALTHY: rxe1/1 an address moved from GID index 1 to [2-9] at");

  set_on_interface("eth1", "corrected_bits_per_second", 50'000'000);
  begin_window();
  std::this_thread::sleep_for(10s);  // 10^12 bits
  await_verdict(1, R"(^UNHEALTHY: rxe1/1 raw BER [45]\.[0-9]e-04 in [0-9]+ s \(limit 2.4e-04\))");
}

TEST_F(RoceHost, SaysWhyALinkIsDownAndWhichRailIsOdd) {
  const RoceRail second(2);
  const RoceRail third(3);
  start();
  must("ip link set eth3 mtu 1500");
  await_verdict(0, "^WARNING: rxe3/1 MTU 1500, 2 like rails have 9000\n");
  ASSERT_EQ(daemon->pmactl("forget -C rxe3").status, 0);
  expect_verdict(0, "^OK: 3 ports");

  set_on_interface("eth2", "down_reason", 3);
  must("ip link set eth2 carrier off");
  EXPECT_THAT(must("ethtool eth2"), HasSubstr("Link detected: no (Bad signal integrity"));
  await_verdict(1, "^UNHEALTHY: rxe2/1 link is down \\(bad signal integrity\\)");
  set_on_interface("eth2", "down_reason", 4);
  await_verdict(1, "^UNHEALTHY: rxe2/1 link is down \\(no cable\\)");
  must("ip link set eth2 carrier on");
  await_verdict(1, "^UNHEALTHY: rxe2/1 link went down \\(bad signal integrity\\) at");
}

TEST_F(RoceHost, ABondIsNoBetterThanItsMembers) {
  const RoceRail bond(2, RoceRail::Kind::bond);
  start();
  must("ip link set eth2 mtu 4200");
  expect_verdict(0, "^OK: 2 ports");
  set_on_interface("eth2b", "down_reason", 9);
  must("ip link set eth2b carrier off");
  await_verdict(1, "^UNHEALTHY: rxe2/1 bond member eth2b is down \\(overheated\\)");
  EXPECT_TRUE(is_active("rxe2/1"));
  EXPECT_THAT(metrics(), HasSubstr("pmad_bond_member_up{device=\"rxe2\",port=\"1\",member=\"eth2b\"} 0\n"));
  EXPECT_THAT(run("pmactl check -C rxe2"), says(1, "bond member eth2b is down \\(overheated\\).*no daemon"));
  must("sh -ec 'for to in on off on; do ip link set eth2b carrier $to; done'");
  await_verdict(1, "^UNHEALTHY: rxe2/1 bond member eth2b went down 2 times");

  begin_window();
  set_on_interface("eth2a", "uncorrectable_blocks", 300);
  await_verdict(1, "^UNHEALTHY: rxe2/1 \\+300 uncorrectable FEC blocks on eth2a");
  begin_window();
  must("ip link set eth2a nomaster");
  await_verdict(1, "^UNHEALTHY: rxe2/1 bond has 1 of its 2 members");
  ASSERT_EQ(daemon->pmactl("forget").status, 0);
  EXPECT_THAT(check(*daemon), says(0, "^OK: 2 ports"));
}

}  // namespace
}  // namespace lab
