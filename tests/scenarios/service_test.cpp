// The built package under real systemd.
#include "scenarios/scenario.hpp"

namespace lab {
namespace {

constexpr const char* kSocket = "/run/pmad/control";
constexpr const char* kConfig = "/etc/pmad/pmad.toml";
constexpr std::string_view kPorts = "ports = [\"hca1\", \"hca2\", \"rxe0\"]\n";

std::string property(std::string_view name) {
  const std::string line = must("systemctl show --value -p {} pmad", name);
  return line.substr(0, line.size() - 1);
}

// The guest's package database is empty, so dpkg cannot see that the dependencies are there.
void install_package() { must("dpkg --force-depends -i '{}'/pmad_{}_*.deb", PMAD_BUILD_DIR, PMAD_VERSION); }

class Service : public Scenario {
 protected:
  static void SetUpTestSuite() {
    write_text("/var/lib/dpkg/status", "");
    fs::remove("/usr/sbin/policy-rc.d");  // a container's, which the guest sees in its copy of /usr
    write_text("/etc/systemd/system/pmad.service.d/test.conf",
               "[Unit]\nStartLimitIntervalSec=0\n[Service]\nWatchdogSec=4\n");
    install_package();
    EXPECT_EQ(property("SubState"), "running") << "the package starts it where there is a device";
    must("systemctl stop pmad");
  }

  void SetUp() override {
    Scenario::SetUp();
    write_text(kConfig, kPorts);
    must("systemctl start pmad");
  }

  void TearDown() override {
    if (HasFailure()) std::fputs(run("journalctl -n 60 -u pmad").out.c_str(), stdout);
    must("systemctl stop pmad");
    fs::remove_all("/run/pmad");
  }

  static bool restarts_after(int signal) {
    const std::string pid = property("MainPID");
    kill(std::stoi(pid), signal);
    return eventually([&] { return property("MainPID") != pid && property("SubState") == "running"; }, 20s);
  }
};

TEST_F(Service, RunsConfinedAndServesEveryKindOfPort) {
  const Roce roce;
  wire("hca1/1", "symbol_error", 17);
  let_sample_expire();
  const uint64_t before = seen("hca1/1", "ud_rx");
  EXPECT_EQ(perfquery("", "hca1/1")["SymbolErrorCounter"], 17);
  EXPECT_GT(seen("hca1/1", "ud_rx"), before);
  ASSERT_TRUE(eventually([] { return qp_in(port_status(kSocket, "rxe0/1"), 0xffff) != 0; }));
  for (const char* address : {"192.0.2.1", "fd00::1"})
    EXPECT_EQ(pmactl_json("query", fmt::format("-C rxe0 {}", address))["agent"], "pmad");

  const std::string doctor = must("pmactl doctor");
  EXPECT_THAT(doctor, HasSubstr("hca1/1: pmad answers PerfMgt: stock programs are redirected"));
  EXPECT_THAT(
      doctor,
      HasSubstr(
          "hca2/1: the driver answers PerfMgt: stock programs keep talking to the driver; pmactl finds"));
  EXPECT_THAT(doctor, HasSubstr("rxe0/1: pmad answers PerfMgt: stock programs cannot address RoCE"));

  const std::string process = read_text("/proc/" + property("MainPID") + "/status");
  EXPECT_THAT(process, Not(HasSubstr("Uid:\t0\t")));
  EXPECT_THAT(process, HasSubstr("CapEff:\t0000000000002000"));
  EXPECT_THAT(property("StatusText"), HasSubstr("Serving 4 of 4 ports"));
  const std::string security = must("systemd-analyze security --threshold=15 pmad.service");
  std::fputs(security.substr(security.rfind("Overall")).c_str(), stdout);
  EXPECT_THAT(must("journalctl -o cat -p info..info RDMA_DEVICE=hca1 RDMA_PORT=2"),
              HasSubstr("hca1/2: registered on QP1"));
}

TEST_F(Service, ReloadsAGoodAndABadFileUnderLoad) {
  Load load("hca1/1", {.pause = 10ms, .patience = 3s});
  ASSERT_TRUE(load.sees(0));
  const uint32_t qp = load.qp();
  write_text(kConfig, fmt::format("{}cpu_affinity = [0]\nmetrics_file = \"/run/pmad/pmad.prom\"\n", kPorts));
  must("systemctl reload pmad");
  EXPECT_THAT(read_text("/run/pmad/pmad.prom"), HasSubstr("pmad_port_serving"));
  write_text(kConfig, "redirct = false\n");
  EXPECT_NE(run("systemctl reload pmad").status, 0);
  EXPECT_THAT(must("journalctl -o cat -p err -u pmad"), HasSubstr("pmad.toml:1: unknown key redirct"));
  EXPECT_THAT(must("journalctl -o cat -u pmad"), Not(HasSubstr("cpu_affinity is not applied")));
  EXPECT_TRUE(load.sees(0));
  EXPECT_EQ(qp_in(port_status(kSocket, "hca1/1"), 0xffff), qp);
  EXPECT_EQ(load.lost() + load.wrong(), 0);
}

TEST_F(Service, RestartsAreSilentAndForgetNothing) {
  wire("hca1/1", "symbol_error", 50);
  let_sample_expire();
  perfquery("-R", "hca1/1");
  wire("hca1/1", "symbol_error", 53);
  let_sample_expire();
  Endpoint client;
  std::jthread asking([&](const std::stop_token& stop) {
    for (; !stop.stop_requested(); std::this_thread::sleep_for(50ms))
      client.send(request(kGet, kPortCounters), {.lid = lid_of("hca1/1")});
  });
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

TEST_F(Service, TheWatchdogSeesAStuckPacketThreadButNotASlowSource) {
  const std::string pid = property("MainPID");
  {
    Load load("hca1/1", {.pause = 10ms});
    wire("hca1", "pma_delay_us", 300'000);  // a sample takes longer than the watchdog waits
    std::this_thread::sleep_for(7s);
    EXPECT_TRUE(load.sees(0));
    wire("hca1", "pma_delay_us", 0);
  }
  ASSERT_EQ(property("MainPID"), pid);

  // A tracer can stop one thread and leave the others running.
  const pid_t thread = std::stoi(must("sh -c 'ps -L -o tid=,comm= -p {} | grep \"serve hca1/2\"'", pid));
  const Process tracer(fmt::format("strace -o /dev/null -p {} -e inject=ppoll:delay_enter=8s", thread));
  EXPECT_TRUE(
      eventually([&] { return property("MainPID") != pid && property("SubState") == "running"; }, 30s));
  EXPECT_THAT(must("journalctl -o cat -p crit -u pmad"), HasSubstr("hca1/2: the packet thread is stuck"));
}

TEST_F(Service, AnUpgradeKeepsTheConfiguration) {
  const std::string pid = property("MainPID");
  install_package();
  EXPECT_EQ(read_text(kConfig), kPorts);
  EXPECT_NE(property("MainPID"), pid);
  EXPECT_EQ(property("SubState"), "running");
  EXPECT_TRUE(fs::is_symlink("/etc/systemd/system/rdma-hw.target.wants/pmad.service"));
}

}  // namespace
}  // namespace lab
