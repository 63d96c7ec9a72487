// pmad-sweep.service and its template from the built package, under real systemd.
#include <regex>

#include "harness/package.hpp"
#include "harness/roce_rail.hpp"
#include "scenarios/scenario.hpp"

namespace lab {
namespace {

class SweepUnit : public Scenario {
 protected:
  // Two instances, of which only the first is enabled. The lab has one subnet for them all.
  static constexpr const char* kEnabledInstance = "pmad-sweep@hca1-2";
  static constexpr const char* kOtherInstance = "pmad-sweep@hca0";

  void TearDown() override {
    if (HasFailure()) std::fputs(run("journalctl -n 60 -u 'pmad-sweep*'").out.c_str(), stdout);
    run("systemctl stop pmad 'pmad-sweep*'");
  }

  static void start_instances() {
    fs::remove_all("/var/lib/pmad-sweep");
    for (const char* unit : {"pmad-sweep", "pmad-sweep@"}) {
      write_text(fmt::format("/etc/systemd/system/{}.service.d/test.conf", unit),
                 "[Service]\nEnvironment=\"SWEEP_OPTIONS=-i 2\"\n");
    }
    must("systemctl enable --now {}", kEnabledInstance);
    must("systemctl start {}", kOtherInstance);
  }

  static int pid_of(std::string_view unit) {
    return std::stoi(must("systemctl show --value -p MainPID {}", unit));
  }
  static std::string links() { return must("find /etc/systemd/system -type l -name 'pmad-sweep@*'"); }

  // Whether the metrics in each of these folders come to show that count.
  static bool report(int errors, const std::vector<std::string>& folders) {
    wire("hca2/1", "symbol_error", errors);
    const std::regex line(fmt::format(
        R"(symbol_error_total\{{guid="0x0200000000010301",port="1",subnet="hca./."\}} {}\n)", errors));
    const auto shows = [&](const std::string& folder) {
      return std::regex_search(read_text("/var/lib/pmad-sweep/" + folder + "/fabric.prom"), line);
    };
    return eventually([&] { return std::ranges::all_of(folders, shows); }, 30s);
  }

  static void expect_restart_by(const std::function<void()>& upgrade) {
    must("systemctl stop {}", kEnabledInstance);
    const int before = pid_of(kOtherInstance);
    ASSERT_NE(before, 0);
    upgrade();
    EXPECT_THAT(pid_of(kOtherInstance), testing::AllOf(Not(0), Not(before)));
    EXPECT_EQ(pid_of(kEnabledInstance), 0) << "what was stopped stays so";
    must("systemctl start {}", kEnabledInstance);
  }
};

TEST_F(SweepUnit, IsOffByDefaultKeepsFilesThatAnyoneCanReadAndOutlivesItsAdapter) {
  run_dpkg("--install");
  EXPECT_EQ(run("systemctl is-enabled pmad-sweep").out, "disabled\n");
  EXPECT_EQ(run("systemctl is-active pmad-sweep").out, "inactive\n");
  write_text("/etc/systemd/system/pmad-sweep.service.d/test.conf",
             "[Service]\nEnvironment=\"SWEEP_OPTIONS=-i 0.5 -C hca1\"\nRestartSec=1\n");
  must("systemctl daemon-reload");
  must("systemctl start pmad-sweep");
  const std::string file = "/var/lib/pmad-sweep/fabric.prom";
  const auto reports = [](int errors) { return report(errors, {"."}); };
  const auto journal = [] { return run("journalctl -u pmad-sweep").out; };
  ASSERT_TRUE(reports(5) && reports(6)) << journal();
  must("promtool check metrics <{}", file);
  EXPECT_EQ(run("{} cat {}", kAsNobody, file).status, 0);
  must("systemd-analyze security --threshold=20 pmad-sweep");

  // That target stops when the last adapter goes. A sweep that ends closes its device files.
  const auto property = [](const char* name) {
    return must("systemctl show --value -p {} pmad-sweep", name);
  };
  const auto is_retrying = [&] { return property("SubState") == "auto-restart\n"; };
  wire("hca1", "present", 0);
  must("systemctl stop rdma-hw.target");
  EXPECT_TRUE(eventually(is_retrying, 30s)) << journal();
  must("systemctl restart pmad-sweep");
  EXPECT_TRUE(eventually(is_retrying, 30s)) << "it starts without its adapter";
  wire("hca1", "present", 1);
  EXPECT_TRUE(reports(406)) << journal();
  EXPECT_THAT(must("systemctl cat pmad-sweep"), HasSubstr("WantedBy=multi-user.target"));

  must("systemctl stop pmad-sweep pmad");
  const Result answer = run("{} pmactl explain", kAsNobody);
  EXPECT_EQ(answer.status, 4) << answer.err;
  EXPECT_THAT(answer.out, testing::ContainsRegex("SymbolErrorCounter \\+40[01] "));
}

TEST_F(SweepUnit, TheDropInRecordsWhatAConfinedPmadReadsOfARoceInterface) {
  run_dpkg("--install");
  const RoceRail rail(1);
  fs::remove_all("/var/lib/pmad-sweep");
  const std::string config = read_text(kUnitConfig);
  write_text(kUnitConfig, "ports = [\"rxe1\"]\n");
  write_text("/etc/pmad/hosts", rail.address + "\n");
  const fs::path drop_ins = "/etc/systemd/system/pmad-sweep.service.d";
  write_text(drop_ins / "test.conf", "[Service]\nEnvironment=\"SWEEP_OPTIONS=-i 0.5\"\n");
  fs::copy("/usr/share/doc/pmad/examples/systemd/roce-hosts.conf", drop_ins);
  must("sh -ec 'systemctl daemon-reload; systemctl restart pmad pmad-sweep'");
  const auto faults_come_to_have = [](const char* text) {
    return eventually([&] { return occurrences(run("pmactl faults").out, text) > 0; }, 30s);
  };
  EXPECT_TRUE(faults_come_to_have("no open fault; 1 link up"));
  set_on_interface("eth1", "uncorrectable_blocks", 500);
  EXPECT_TRUE(faults_come_to_have("+500 uncorrectable FEC blocks"));
  must("systemctl stop pmad-sweep pmad");
  fs::remove(drop_ins / "roce-hosts.conf");
  fs::remove("/etc/pmad/hosts");
  write_text(kUnitConfig, config);
  must("systemctl daemon-reload");
}

TEST_F(SweepUnit, InstancesRecordInTheirOwnFoldersBesideThePlainUnitAndFollowOpenibdAndTheDeb) {
  run_dpkg("--install");
  start_instances();
  ASSERT_TRUE(report(5, {"hca1-2", "hca0"}));
  const int pid = pid_of(kEnabledInstance);
  EXPECT_THAT(must("ps -ww -o user=,args= -p {}", pid),
              testing::ContainsRegex("^pmad .* -C hca1/2 .* -i 2\n"));
  must("systemd-analyze security --threshold=20 {}", kEnabledInstance);
  EXPECT_FALSE(fs::exists("/var/lib/pmad-sweep/fabric.db"));

  // The plain unit now takes over the folder above theirs.
  must("systemctl start pmad-sweep");
  const std::vector<std::string> folders{".", "hca1-2", "hca0"};
  ASSERT_TRUE(report(6, folders));
  must("systemctl restart {}", kOtherInstance);
  ASSERT_TRUE(report(406, folders) && report(407, folders));
  for (const std::string& folder : folders) {
    const Result answer =
        run("{} pmactl explain --record /var/lib/pmad-sweep/{}/fabric.db", kAsNobody, folder);
    // The rises of 5, 1 and 1 around that of 400 may be added to it.
    EXPECT_THAT(answer.out, testing::ContainsRegex("SymbolErrorCounter \\+40[0-7]\\b"))
        << folder << ": " << answer.err;
    EXPECT_EQ(run("{} cat /var/lib/pmad-sweep/{}/fabric.prom", kAsNobody, folder).status, 0) << folder;
  }
  const Result faults = run("{} pmactl faults --json", kAsNobody);
  EXPECT_EQ(occurrences(faults.out, R"("stale":false)"), folders.size()) << faults.err;
  EXPECT_THAT(faults.out, HasSubstr(R"("subnet":"hca1/2")"));
  EXPECT_THAT(run("{} pmactl ack 0x0200000000010301 1 --until 1h", kAsNobody).err,
              HasSubstr("cannot write the record"));
  must("pmactl ack 0x0200000000010301 1 --until 1h");
  EXPECT_TRUE(eventually(
      [] {
        return occurrences(read_text("/var/lib/pmad-sweep/hca1-2/fabric.prom"),
                           "\npmad_fabric_cable_fault_known{") == 1;
      },
      30s));
  for (const char* other : {".", "hca0"}) {
    EXPECT_THAT(run("nsenter -m -t {} touch /var/lib/pmad-sweep/{}/stray", pid, other).err,
                HasSubstr("Read-only file system"));
  }
  must("systemctl stop pmad-sweep");
  EXPECT_TRUE(report(408, {"hca1-2", "hca0"}));
  EXPECT_EQ(pid_of(kEnabledInstance), pid);

  expect_restart_by([] { run_dpkg("--install"); });

  must("/usr/share/doc/pmad/examples/openibd/pre-stop-hook.sh");
  EXPECT_EQ(run("pgrep -x pmactl").out, "");
  must("/usr/share/doc/pmad/examples/openibd/post-start-hook.sh");
  EXPECT_TRUE(report(409, {"hca1-2"}));
  EXPECT_EQ(pid_of(kOtherInstance), 0);

  must("dpkg --force-depends --remove pmad");
  EXPECT_EQ(run("pgrep -x pmactl").out, "");
  EXPECT_TRUE(fs::exists("/var/lib/pmad-sweep/hca1-2/fabric.db"));
  EXPECT_THAT(links(), HasSubstr(kEnabledInstance));
  must("dpkg --force-depends --purge pmad");
  EXPECT_FALSE(fs::exists("/var/lib/pmad-sweep"));
  EXPECT_EQ(links(), "");
}

TEST_F(SweepUnit, InstancesFollowTheRpm) {
  const auto rpm = [](std::string_view action) {
    must("rpm --nodeps {} '{}'/pmad-{}-*.rpm", action, PMAD_BUILD_DIR, PMAD_VERSION);
  };
  rpm("--install");
  start_instances();
  ASSERT_TRUE(report(5, {"hca1-2", "hca0"}));
  expect_restart_by([&] { rpm("--upgrade --replacepkgs"); });
  EXPECT_THAT(links(), HasSubstr(kEnabledInstance));

  must("rpm --erase pmad");
  EXPECT_EQ(run("pgrep -x pmactl").out, "");
  EXPECT_EQ(links(), "");
  EXPECT_TRUE(fs::exists("/var/lib/pmad-sweep/hca1-2/fabric.db"));
}

}  // namespace
}  // namespace lab
