// The built package under real systemd.
#include "harness/package.hpp"
#include "harness/perf_manager.hpp"
#include "scenarios/scenario.hpp"

namespace lab {
namespace {

constexpr std::string_view kPorts = "ports = [\"hca1\", \"hca2\", \"rxe0\"]\n";

constexpr const char* kEnabled = "/etc/systemd/system/multi-user.target.wants/pmad.service";

class Service : public Scenario {
 protected:
  static void SetUpTestSuite() {
    write_text("/etc/systemd/system/pmad.service.d/test.conf", "[Service]\nWatchdogSec=4\n");
    run_dpkg("--install");
    EXPECT_EQ(unit_property("SubState"), "running") << "the package starts it";
    must("systemctl stop pmad");
  }

  void SetUp() override {
    Scenario::SetUp();
    write_text(kUnitConfig, kPorts);
    must("systemctl start pmad");
  }

  void TearDown() override {
    if (HasFailure()) std::fputs(run("journalctl -n 60 -u pmad").out.c_str(), stdout);
    run("systemctl stop pmad");
    fs::remove_all("/run/pmad");
  }

  static bool restarts_after(int signal) {
    const std::string pid = unit_property("MainPID");
    kill(std::stoi(pid), signal);
    return eventually(
        [&] { return unit_property("MainPID") != pid && unit_property("SubState") == "running"; }, 20s);
  }
};

TEST_F(Service, RunsConfinedAndServesEveryKindOfPort) {
  const Roce roce;
  wire("hca1/1", "symbol_error", 17);
  await_new_sample("hca1/1");
  const uint64_t before = seen("hca1/1", "ud_rx");
  EXPECT_EQ(perfquery("", "hca1/1")["SymbolErrorCounter"], 17);
  EXPECT_GT(seen("hca1/1", "ud_rx"), before);
  ASSERT_TRUE(eventually([] { return qp_in(port_status(kUnitSocket, "rxe0/1"), 0xffff) != 0; }));
  for (const char* address : {"192.0.2.1", "fd00::1"})
    EXPECT_EQ(pmactl_json("query", fmt::format("-C rxe0 {}", address))["agent"], "pmad");

  const std::string doctor = must("pmactl doctor");
  EXPECT_THAT(doctor, HasSubstr("hca1/1: pmad answers PerfMgt: stock programs are redirected"));
  EXPECT_THAT(
      doctor,
      HasSubstr(
          "hca2/1: the driver answers PerfMgt: stock programs keep talking to the driver; pmactl finds"));
  EXPECT_THAT(doctor, HasSubstr("rxe0/1: pmad answers PerfMgt: stock programs cannot address RoCE"));

  const std::string process = read_text("/proc/" + unit_property("MainPID") + "/status");
  EXPECT_THAT(process, Not(HasSubstr("Uid:\t0\t")));
  EXPECT_THAT(process, HasSubstr("CapEff:\t0000000000002000"));
  EXPECT_THAT(unit_property("StatusText"), HasSubstr("Serving 4 of 4 ports"));
  const std::string security = must("systemd-analyze security --threshold=15 pmad.service");
  std::fputs(security.substr(security.rfind("Overall")).c_str(), stdout);
  EXPECT_THAT(must("journalctl -o cat -p info..info RDMA_DEVICE=hca1 RDMA_PORT=2"),
              HasSubstr("hca1/2: registered on QP1"));
}

TEST_F(Service, ReloadsAGoodAndABadFileUnderLoad) {
  Load load("hca1/1", {.pause = 10ms, .patience = 3s});
  ASSERT_TRUE(load.sees(0));
  const uint32_t qp = load.qp();
  write_text(kUnitConfig,
             fmt::format("{}cpu_affinity = [0]\nmetrics_file = \"/run/pmad/pmad.prom\"\n", kPorts));
  must("systemctl reload pmad");
  EXPECT_THAT(read_text("/run/pmad/pmad.prom"), HasSubstr("pmad_port_serving"));
  write_text(kUnitConfig, "redirct = false\n");
  EXPECT_NE(run("systemctl reload pmad").status, 0);
  EXPECT_THAT(must("journalctl -o cat -p err -u pmad"), HasSubstr("pmad.toml:1: unknown key redirct"));
  EXPECT_THAT(must("journalctl -o cat -u pmad"), Not(HasSubstr("cpu_affinity is not applied")));
  EXPECT_TRUE(load.sees(0));
  EXPECT_EQ(qp_in(port_status(kUnitSocket, "hca1/1"), 0xffff), qp);
  EXPECT_EQ(load.lost() + load.wrong(), 0);
}

TEST_F(Service, RestartsAreSilentAndForgetNothing) {
  wire("hca1/1", "symbol_error", 50);
  await_new_sample("hca1/1");
  ASSERT_EQ(perfquery("-r", "hca1/1")["SymbolErrorCounter"], 50);
  wire("hca1/1", "symbol_error", 53);
  await_new_sample("hca1/1");
  Endpoint client;
  std::jthread asking([&](const std::stop_token& stop) {
    for (; !stop.stop_requested(); std::this_thread::sleep_for(50ms))
      client.send(request(kGet, kPortCounters), {.lid = lid_of("hca1/1")});
  });
  must("sh -ec 'for _ in 1 2 3 4 5 6 7; do systemctl restart pmad; done'");
  write_text(kUnitConfig, "redirct = false\n");
  must("systemctl restart pmad");
  EXPECT_TRUE(restarts_after(SIGKILL));
  EXPECT_TRUE(restarts_after(SIGSTOP));
  asking = {};

  size_t replies = 0;
  for (; const auto arrival = client.receive(500ms); ++replies) {
    ASSERT_EQ(status_of(arrival->packet), 0) << "the kernel answered";
    ASSERT_EQ(symbol_errors(arrival->packet), 3);
  }
  EXPECT_GT(replies, 40);
  EXPECT_THAT(must("journalctl -o cat -u pmad"), HasSubstr("Watchdog timeout"));
}

TEST_F(Service, ARestartWithATypoRunsOnTheLastGoodFileAndSaysSo) {
  write_text(kUnitConfig, "ports = ['hca1/2']\nmetrics_file = '/run/pmad/pmad.prom'\n");
  must("systemctl reload pmad");
  write_text(kUnitConfig, "prots = []\n");
  must("systemctl restart pmad");
  EXPECT_THAT(unit_property("StatusText"),
              HasSubstr("BAD CONFIGURATION FILE, see the log. Serving 1 of 1 ports"));
  EXPECT_THAT(must("journalctl -o cat -p crit -u pmad"), HasSubstr("pmad.toml:1: unknown key prots"));
  EXPECT_THAT(read_text("/run/pmad/pmad.prom"), HasSubstr("pmad_config_error 1\n"));
  const Result doctor = run("pmactl doctor -C hca1 -P 2");
  EXPECT_EQ(doctor.status, 1);
  EXPECT_THAT(doctor.out, HasSubstr("unknown key prots"));

  must("systemctl stop pmad");
  EXPECT_NE(run("systemctl start pmad").status, 0) << "a cold start has nothing to lose";
  EXPECT_EQ(unit_property("ExecMainStatus"), "78");
}

TEST_F(Service, BlocksNeitherOpenibdNorTheRemovalOfADevice) {
  ASSERT_EQ(unit_property("NFileDescriptorStore"), "3");
  must("timeout 20 sh -c 'echo hca2 present 0 >/proc/softib'");
  EXPECT_TRUE(eventually([] { return unit_property("NFileDescriptorStore") == "2"; }));
  wire("hca2", "present", 1);

  // As the real one does, it runs the hooks, and looks for open device files in between.
  write_text("/run/holders", "for pid in 1 $(pgrep -x pmad); do ls -l /proc/$pid/fd; done >/run/held\n");
  write_text("/etc/systemd/system/openibd.service", R"([Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=/usr/share/doc/pmad/examples/openibd/post-start-hook.sh
ExecStop=/usr/share/doc/pmad/examples/openibd/pre-stop-hook.sh
ExecStop=/bin/sh /run/holders
)");
  must("systemctl daemon-reload");
  must("systemctl start openibd");
  const std::string pid = unit_property("MainPID");
  must("timeout 60 systemctl restart openibd");
  EXPECT_THAT(read_text("/run/held"),
              testing::AllOf(HasSubstr("socket:"), Not(HasSubstr("/dev/infiniband"))));
  EXPECT_TRUE(eventually(
      [&] { return unit_property("MainPID") != pid && unit_property("SubState") == "running"; }, 20s));
  must("systemctl stop openibd");
}

TEST_F(Service, OutlivesItsAdaptersAndStartsWithoutAny) {
  const std::string pid = unit_property("MainPID");
  const std::array devices{"hca0", "hca1", "hca2", "sw0"};
  stop_subnet();
  for (const char* device : devices) wire(device, "present", 0);
  ASSERT_TRUE(eventually([] { return run("systemctl is-active rdma-hw.target").out == "inactive\n"; }, 30s));
  EXPECT_EQ(run("pmactl check").status, 1);
  EXPECT_EQ(unit_property("MainPID"), pid);
  EXPECT_THAT(must("ls -l /proc/1/fd /proc/{}/fd", pid), Not(HasSubstr("/dev/infiniband")))
      << "that would keep the drivers loaded";

  must("systemctl stop pmad");
  for (const char* folder : {"/run/pmad", "/var/lib/pmad"}) fs::remove_all(folder);
  must("systemctl start pmad");
  EXPECT_EQ(run("pmactl check").status, 1);
  EXPECT_TRUE(fs::is_symlink(kEnabled)) << "a boot starts it";
  for (const char* device : devices) wire(device, "present", 1);
  EXPECT_TRUE(eventually([] { return qp_in(port_status(kUnitSocket, "hca1/1"), 0xffff) != 0; }, 30s));
}

TEST_F(Service, AStopAndAStartLeaveOpenSmWithTheTruth) {
  wire("hca1/1", "symbol_error", 600);
  replace_subnet(with_perf_manager());
  ASSERT_TRUE(eventually([] { return counted_by_manager(subnet()) == 600; }, 20s));
  must("systemctl stop pmad");
  ASSERT_TRUE(eventually([] { return occurrences(subnet().log(), "ERR 540A") > 0; }, 30s));
  wire("hca1/1", "symbol_error", 601);
  must("systemctl start pmad");
  EXPECT_TRUE(eventually([] { return counted_by_manager(subnet()) > 600; }, 30s));
  EXPECT_EQ(counted_by_manager(subnet()), 601);
}

TEST_F(Service, TheWatchdogSeesAStuckPacketThreadButNotASlowSource) {
  const std::string pid = unit_property("MainPID");
  {
    Load load("hca1/1", {.pause = 10ms});
    wire("hca1", "pma_delay_us", 300'000);  // a sample takes longer than the watchdog waits
    std::this_thread::sleep_for(7s);
    EXPECT_TRUE(load.sees(0));
    wire("hca1", "pma_delay_us", 0);
  }
  ASSERT_EQ(unit_property("MainPID"), pid);

  // A tracer can stop one thread and leave the others running.
  const pid_t thread = std::stoi(must("sh -c 'ps -L -o tid=,comm= -p {} | grep \"serve hca1/2\"'", pid));
  const Process tracer(fmt::format("strace -o /dev/null -p {} -e inject=ppoll:delay_enter=8s", thread));
  EXPECT_TRUE(eventually(
      [&] { return unit_property("MainPID") != pid && unit_property("SubState") == "running"; }, 30s));
  EXPECT_THAT(must("journalctl -o cat -p crit -u pmad"), HasSubstr("hca1/2: the packet thread is stuck"));
}

TEST_F(Service, AnUpgradeKeepsTheConfiguration) {
  const std::string pid = unit_property("MainPID");
  run_dpkg("--install");
  EXPECT_EQ(read_text(kUnitConfig), kPorts);
  EXPECT_NE(unit_property("MainPID"), pid);
  EXPECT_EQ(unit_property("SubState"), "running");
  EXPECT_TRUE(fs::is_symlink(kEnabled));
}

// It comes last, because it removes the .deb.
TEST_F(Service, TheRpmInstallsUpgradesAndRemovesInTheSameWay) {
  must("dpkg --force-depends --purge pmad");
  EXPECT_FALSE(fs::exists("/var/lib/pmad"));
  must("userdel pmad");
  must("chgrp root /dev/infiniband/umad1");
  ASSERT_FALSE(fs::is_symlink(kEnabled));
  const auto rpm = [](std::string_view action) {
    must("rpm --nodeps {} '{}'/pmad-{}-*.rpm", action, PMAD_BUILD_DIR, PMAD_VERSION);
  };
  const auto is_redirected = [] {
    const uint64_t before = seen("hca1/1", "ud_rx");
    return run_stock("perfquery -C hca0 {}", lid_of("hca1/1")).status == 0 &&
           seen("hca1/1", "ud_rx") > before;
  };
  rpm("--install");
  EXPECT_TRUE(eventually(is_redirected, 20s));
  EXPECT_TRUE(fs::is_symlink(kEnabled));
  const std::string pid = unit_property("MainPID");
  EXPECT_EQ(must("ps -o user= -p {}", pid), "pmad\n");

  write_text(kUnitConfig, kPorts);
  rpm("--upgrade --replacepkgs");
  EXPECT_EQ(read_text(kUnitConfig), kPorts);
  EXPECT_NE(unit_property("MainPID"), pid);
  EXPECT_TRUE(eventually(is_redirected, 20s));

  must("rpm --erase pmad");
  EXPECT_EQ(unit_property("MainPID"), "0");
  EXPECT_FALSE(fs::is_symlink(kEnabled));
  EXPECT_EQ(read_text(std::string(kUnitConfig) + ".rpmsave"), kPorts);
}

}  // namespace
}  // namespace lab
