// Which ports are served, what stands in the way, and reloading.
#include "scenarios/scenario.hpp"

namespace lab {
namespace {

using Startup = Scenario;

std::vector<std::string> served_by(const Daemon& daemon) {
  std::vector<std::string> names;
  const Json status = daemon_status(daemon.socket());
  for (const Json& port : status["ports"]) {
    if (port["serving"])
      names.push_back(fmt::format("{}/{}", port["device"].get<std::string>(), port["port"].get<int>()));
  }
  return names;
}

TEST_F(Startup, ServesInfinibandByDefaultAndStopsCleanly) {
  const Roce roce;
  Daemon daemon({.flags = ""});
  EXPECT_THAT(served_by(daemon), testing::ElementsAre("hca0/1", "hca1/1", "hca1/2", "hca2/1", "sw0/0"));
  EXPECT_EQ(daemon.stop(SIGTERM), 0);
  EXPECT_FALSE(fs::exists(daemon.socket()));
  daemon.write_config("ports = [\"rxe*\", \"0x0200000000010202\", \"hca2\"]\nexclude = [\"hca2/1\"]\n");
  daemon.start();
  EXPECT_THAT(served_by(daemon), testing::ElementsAre("hca1/2", "rxe0/1"));
  EXPECT_EQ(daemon.stop(SIGINT), 0);
}

TEST_F(Startup, WithoutNetRawItServesOnQp1) {
  wire("hca1/1", "symbol_error", 3);
  const Daemon daemon({.flags = "--port hca1/1", .wrapper = kWithoutNetRaw});
  EXPECT_EQ(daemon.times_logged("hca1/1: serving on QP1 without redirect: no CAP_NET_RAW"), 1);
  EXPECT_EQ(perfquery("", "hca1/1")["SymbolErrorCounter"], 3);
  EXPECT_EQ(daemon.probed("hca1/1")["redirects"], false);
  const Result doctor = daemon.pmactl("doctor -C hca1 -P 1");
  EXPECT_EQ(doctor.status, 1);
  EXPECT_THAT(doctor.out, HasSubstr("setcap cap_net_raw+ep"));
}

TEST_F(Startup, ALowMemlockLimitIsNamed) {
  const Daemon daemon(
      {.flags = "--port hca1/1", .wrapper = "prlimit --memlock=65536 setpriv --bounding-set=-ipc_lock"});
  EXPECT_EQ(
      daemon.times_logged("hca1/1: serving on QP1 without redirect: the memlock limit of 64 KiB is too low"),
      1);
  EXPECT_EQ(perfquery("", "hca1/1")["SymbolErrorCounter"], 0);
}

TEST_F(Startup, NoPermissionIsSaidOnce) {
  const Daemon daemon({.flags = "--port hca1/1", .wrapper = kAsNobody});
  ASSERT_TRUE(eventually([&] { return daemon.status().at("thread_failures") >= 4; })) << "it tries again";
  EXPECT_EQ(daemon.times_logged("hca1/1: not served: no permission on /dev/infiniband/"), 1);
  const Result doctor = run("{} pmactl doctor -C hca1", kAsNobody);
  EXPECT_EQ(doctor.status, 1);
  EXPECT_THAT(doctor.out, HasSubstr("run as root"));
}

TEST_F(Startup, AnotherAgentCostsOnlyItsOwnPort) {
  Daemon first({.flags = "--port hca1/1"});
  const Daemon second({.flags = "--port hca1 --port nosuch0"});
  EXPECT_EQ(second.times_logged("hca1/1: not served: another PerfMgt agent is registered"), 1);
  EXPECT_EQ(second.times_logged("nosuch0: no such RDMA device"), 1);
  EXPECT_THAT(served_by(second), testing::ElementsAre("hca1/2"));
  first.stop(SIGTERM);
  EXPECT_TRUE(eventually([&] { return served_by(second).size() == 2; }));
}

TEST_F(Startup, AReloadAppliesAWholeFileOrNoneAndLosesNothing) {
  Daemon daemon;
  Load load("hca1/1", {.patience = 2s});
  ASSERT_TRUE(load.sees(0));
  const Way way = daemon.way();
  const auto resp_time = [&] { return Endpoint().ask(request(kGet, kClassPortInfo), way)[kData + 7] & 0x1f; };

  EXPECT_EQ(daemon.reload("resp_time_value = 9\npartitions = [0xffff]\ncpu_affinity = [1]\n").status, 0);
  EXPECT_EQ(resp_time(), 9);
  EXPECT_EQ(daemon.status()["partitions"].size(), 1);
  EXPECT_THAT(must("ps -L -o psr=,comm= -p {}", daemon.process().pid()), HasSubstr("1 serve hca1/1"));
  EXPECT_THAT(daemon.reload("resp_time_value = 10\nredirect = 3\n"),
              FailsWith(1, "pmad.toml:2: redirect must be true or false"));
  EXPECT_THAT(daemon.reload("resp_time_value = 11\nreceive_depth = 64\n"),
              FailsWith(1, "receive_depth needs a restart"));
  EXPECT_EQ(resp_time(), 9);

  daemon.write_config("resp_time_value = 12\n");
  EXPECT_THAT(run("{} pmactl --socket {} reload", kAsNobody, daemon.socket()), FailsWith(1, "only root"));
  EXPECT_EQ(run("{} pmactl --socket {} status", kAsNobody, daemon.socket()).status, 0);
  daemon.process().signal(SIGHUP);
  EXPECT_TRUE(eventually([&] { return resp_time() == 12; }));
  EXPECT_TRUE(load.sees(0));
  EXPECT_EQ(load.qp(), way.qp);
  EXPECT_EQ(load.lost() + load.wrong(), 0);
}

TEST_F(Startup, MetricsHoldTheTotalsInBaseUnits) {
  const Roce roce;
  const TempDir folder;
  wire("hca1/2", "port_xmit_data", 1000);
  wire("hca1/2", "VL15_dropped", 65535);
  const Daemon daemon(
      {.config = fmt::format("metrics_file = \"{}\"\nsample_period_ms = 200\n", folder / "pmad.prom"),
       .flags = "--port hca1 --port rxe0"});
  perfquery("-x -R", "hca1/1", "2");
  const auto metrics = [&] { return read_text(folder / "pmad.prom"); };
  ASSERT_TRUE(eventually(
      [&] { return occurrences(metrics(), "pmad_sets_total{device=\"hca1\",port=\"1\"} 1\n") == 1; }));
  EXPECT_THAT(metrics(),
              HasSubstr("pmad_port_data_transmitted_bytes_total{device=\"hca1\",port=\"2\"} 4000\n"));
  EXPECT_THAT(metrics(), HasSubstr("pmad_saturated{device=\"hca1\",port=\"2\",counter=\"VL15Dropped\"} 1\n"));
  EXPECT_THAT(metrics(), HasSubstr("pmad_hw_total{device=\"rxe0\",port=\"1\",name=\"sent_pkts\"}"));
  EXPECT_THAT(metrics(), Not(HasSubstr("pmad_symbol_error_total{device=\"rxe0\"")));
  must("promtool check metrics <{}", folder / "pmad.prom");
}

}  // namespace
}  // namespace lab
