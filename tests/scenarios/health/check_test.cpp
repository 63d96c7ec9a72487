#include "harness/adapter.hpp"
#include "scenarios/health/health_scenario.hpp"

namespace lab {
namespace {

class Check : public Scenario {};

TEST_F(Check, JudgesEachKindOfCountForAnyUserAndSendsNothing) {
  wire("hca2/1", "symbol_error", 60'000);
  const Daemon daemon({.config = "[port.hca2]\nthresholds = { PortXmitDiscards = 10 }\n"});
  daemon.probed("hca1/1");
  daemon.probed("hca1/2");
  const uint64_t sent = hardware("hca2/1", "port_xmit_packets");
  EXPECT_THAT(run("{} pmactl --socket {} check", kAsNobody, daemon.socket()),
              says(0, "^OK: 4 ports are active"));
  EXPECT_EQ(hardware("hca2/1", "port_xmit_packets"), sent);

  wire("hca2/1", "port_xmit_discards", 10);
  count("hca2/1", "symbol_error", 60'120);
  EXPECT_THAT(check(daemon, "--nagios -C hca2"), says(0, "^OK: .* \\| ports=1.* 'hca2/1 errors'=130;"));
  count("hca2/1", "local_ack_timeout_err", 400);
  EXPECT_THAT(check(daemon), says(0, "^WARNING: hca2/1 local_ack_timeout_err \\+400"));
  EXPECT_THAT(check(daemon, "--nagios"), says(1, "^WARNING: "));
  count("hca2/1", "symbol_error", 60'121);
  EXPECT_THAT(check(daemon, "--nagios"), says(2, "^CRITICAL: hca2/1 SymbolErrorCounter \\+121"));
  EXPECT_THAT(check(daemon, "-v"),
              says(1, "\nwindow .*15 min.*count 121, threshold 120.*\nwarning +hca2/1 local_ack"));
  EXPECT_THAT(check(daemon, "-C 'hca[01]' -C hca1/2"), says(0, "^OK: 3 ports"));

  const TempDir files;
  write_text(files / "limits", "SymbolErrorCounter=200\r\nPortXmitDiscards=9\r\n");
  const Json verdict = Json::parse(check(daemon, "--json --threshold-file " + files / "limits").out);
  EXPECT_EQ(verdict["status"], "unhealthy");
  ASSERT_EQ(verdict["findings"].size(), 2);
  const Json& worst = verdict["findings"][0];
  EXPECT_EQ(worst["counter"], "PortXmitDiscards");
  EXPECT_EQ(worst["count"], 10);
  EXPECT_EQ(worst["threshold"], 9);
  EXPECT_GE(worst["window_seconds"], 900);
}

TEST_F(Check, AnEmptyPortIsNoFaultButASlowOrVanishedOneIs) {
  wire("hca1/2", "link", 0);
  const TempDir files;
  Daemon daemon(
      {.config = fmt::format("metrics_file = \"{}\"\nsample_period_ms = 300\n", files / "pmad.prom")});
  EXPECT_THAT(check(daemon, "--expect-rate 40"), says(0, "^OK: 3 ports"));
  EXPECT_THAT(check(daemon, "-C hca1"), says(1, "^UNHEALTHY: hca1/2 link is down\n$"));
  EXPECT_THAT(check(daemon, "-C mlx5_9"), says(1, "^UNHEALTHY: mlx5_9 device or port is missing"));

  count("hca2/1", "width", 1);
  EXPECT_THAT(check(daemon),
              says(1, "^UNHEALTHY: hca2/1 runs at 10 Gb/s \\(1X QDR\\), was 40; see pmactl forget"));
  EXPECT_THAT(check(daemon, "--expect-rate 40"), says(1, "^UNHEALTHY: hca2/1 runs at 10 .* expected 40"));
  const auto has_metric = [&](const std::string& name, int value) {
    const std::string line = fmt::format("pmad_{}{{device=\"hca2\",port=\"1\"}} {}\n", name, value);
    return eventually([&] { return occurrences(read_text(files / "pmad.prom"), line) == 1; });
  };
  EXPECT_TRUE(has_metric("link_width_lanes", 1) && has_metric("check_status", 2));

  wire("hca2", "present", 0);
  EXPECT_TRUE(has_metric("link_state", 0) && has_metric("link_flaps_total", 1) &&
              has_metric("check_status", 2));
  daemon.restart(SIGKILL);
  EXPECT_THAT(check(daemon), says(1, "^UNHEALTHY: hca2/1 device is missing since " + kClockTime));
  wire("hca2/1", "width", 2);
  wire("hca2", "present", 1);
  EXPECT_TRUE(eventually([&] { return check(daemon, "-C hca2 --since 0s").status == 0; }));
  EXPECT_THAT(check(daemon), says(1, "^UNHEALTHY: hca2/1 link went down at"));
  EXPECT_EQ(daemon.reload("exclude = [\"hca2\"]").status, 0);
  EXPECT_THAT(check(daemon), says(0, "^OK: 2 ports"));
  EXPECT_THAT(check(daemon, "-C hca2"), says(2, "^UNKNOWN: hca2 is not watched"));
  wire("hca1/2", "link", 1);
  stop_subnet();
}

TEST_F(Check, SeesTheLinkAsItIsHoweverOftenTheCountersAreRead) {
  const Daemon daemon;
  const Process reader(fmt::format("pmactl watch -C hca0 -i 0.05 {}", lid_of("hca1/1")));
  for (int round = 0; round < 3; ++round) {
    count("hca1/1", "width", 1);
    EXPECT_THAT(check(daemon, "--expect-rate 40"), says(1, "^UNHEALTHY: hca1/1 runs at 10 "));
    count("hca1/1", "width", 2);
    EXPECT_THAT(check(daemon, "--expect-rate 40"), says(0, "^OK"));
  }
  EXPECT_GT(occurrences(reader.out(), "\n"), 5);
}

TEST_F(Check, WatchesARocePortWithoutServingItButNoVirtualFunction) {
  const Adapter function("hca2", {"virtual_function 1"});
  const Roce roce;
  const Daemon daemon({.flags = ""});
  EXPECT_THAT(check(daemon, "-v"), testing::AllOf(says(0, "^OK: 4 ports"), Not(says(0, "hca2"))));
  EXPECT_TRUE(daemon.status("rxe0/1").is_null());
  EXPECT_THAT(must("rdma resource show qp link rxe0/1"), Not(HasSubstr("pmad")));

  must("sh -c 'ip link set roce1 down; ip link set roce1 up'");
  ASSERT_TRUE(eventually([] { return is_active("rxe0/1"); }));
  EXPECT_TRUE(eventually(
      [&] { return check(daemon, "-C rxe0").out.starts_with("UNHEALTHY: rxe0/1 link went down at"); }));
  EXPECT_THAT(check(daemon), says(0, "^OK: 4 ports")) << "it has carried no RDMA traffic";
  ASSERT_EQ(daemon.reload("[port.rxe0]").status, 0);
  EXPECT_THAT(check(daemon), says(1, "^UNHEALTHY: rxe0/1 link went down at"));
}

TEST_F(Check, WithNoDaemonItJudgesStateAndRate) {
  EXPECT_THAT(run("{} pmactl check", kAsNobody),
              says(0, "^OK: 5 ports are active \\(no daemon: state and rate only\\)"));
  EXPECT_THAT(run("pmactl check --since 15m"), says(2, "^UNKNOWN: no daemon"));
  EXPECT_THAT(run("pmactl check --since 15m --expect-rate 100"),
              says(1, "^UNHEALTHY: hca0/1 runs at 40 .*no daemon"));
  EXPECT_THAT(run("pmactl check -C hca7"), says(1, "hca7 device or port is missing"));
  EXPECT_THAT(run("pmactl events"), FailsWith(1, "is pmad running?"));
  for (const char* mistake :
       {"--since yesterday", "-C 'a b'", "--expect-rate fast", "--threshold-file /none", "--frob"}) {
    EXPECT_EQ(run("pmactl check {}", mistake).status, 2) << mistake;
    EXPECT_EQ(run("pmactl check --nagios {}", mistake).status, 3) << mistake;
  }
  EXPECT_EQ(run("pmactl check >/dev/full").status, 2);
}

TEST_F(Check, KeepsTheSourcesPaceAndAnswersWhateverIsStuck) {
  Daemon daemon({.config = "max_age_ms = 500\nsample_period_ms = 600000\n"});
  const uint64_t before = seen("hca2/1", "pma_calls");
  const auto took = time_of([&] {
    for (int round = 0; round < 50; ++round) {
      const ControlClient client(daemon.socket());
      client.write("{\"command\":\"check\"}\n");
      ASSERT_THAT(client.read_to_end(), HasSubstr(R"("status":"healthy")"));
      std::this_thread::sleep_for(20ms);
    }
  });
  const uint64_t samples = (seen("hca2/1", "pma_calls") - before) / kCounterNames.size();
  EXPECT_GE(samples, 1);
  EXPECT_LE(samples, (took / 250ms) + 1);

  // Each of these would last for 20 s, or for ever.
  const auto expect_unknown = [&](const std::string& flags, const std::string& text) {
    EXPECT_LT(time_of([&] { EXPECT_THAT(check(daemon, flags), says(2, text)); }), 3s);
  };
  wire("hca2", "pma_delay_us", 1'000'000);
  std::this_thread::sleep_for(1s);
  expect_unknown("", "^UNKNOWN: hca2/1 gave no fresh sample");
  EXPECT_THAT(check(daemon, "-C hca1"), says(0, "^OK"));
  wire("hca2", "pma_delay_us", 0);
  daemon.process().signal(SIGSTOP);
  expect_unknown("", "^UNKNOWN: pmad did not answer");
  const TempDir files;
  must("mkfifo {}", files / "fifo");
  expect_unknown("--threshold-file " + files / "fifo", "^UNKNOWN: sysfs or a file did not answer");
}

TEST_F(Check, AStepOfTheClockMisleadsNoWindow) {
  const Daemon daemon;
  count("hca2/1", "local_link_integrity_errors", 1);
  ASSERT_EQ(check(daemon).status, 1);
  const std::string began = epoch_now();
  flap("hca1/1");
  for (const char* step : {"+2 hours", "-4 hours", "+2 hours"}) {
    must("date -s '{}'", step);
    EXPECT_THAT(check(daemon, "--since " + began),
                says(1, "^UNHEALTHY: hca1/1 link went down at [-0-9: ]+\n$"));
    EXPECT_THAT(check(daemon), says(1, "\\(\\+1 more\\)"));
  }
  stop_subnet();  // its timers follow the wall clock
}

TEST_F(Check, TrafficAloneDoesNotShowThatALinkIsHealthy) {
  wire("hca2", "restricted", 1);
  const Daemon daemon;
  EXPECT_THAT(check(daemon, "-C hca2"), says(2, "^UNKNOWN: hca2/1 no error counter can be read"));
}

TEST_F(Check, DoctorReportsAMetricsFileThatNobodyGets) {
  const TempDir files;
  const Daemon daemon({.config = "metrics_file = \"/proc/pmad.prom\"\n",
                       .wrapper = fmt::format(R"(unshare -m sh -c 'mount -t tmpfs none {} && exec "$@"' -)",
                                              files.path().string())});
  EXPECT_THAT(daemon.pmactl("doctor -C hca1"),
              says(1, "to mend: its metrics_file is not written.*/proc/pmad.prom"));
  ASSERT_EQ(daemon.reload(fmt::format("metrics_file = \"{}\"\n", files / "pmad.prom")).status, 0);
  EXPECT_THAT(daemon.pmactl("doctor -C hca1"), says(1, "pmad.prom is not seen outside the unit"));
}

}  // namespace
}  // namespace lab
