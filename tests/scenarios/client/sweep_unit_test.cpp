// pmad-sweep.service from the built package, under real systemd.
#include "harness/package.hpp"
#include "scenarios/scenario.hpp"

namespace lab {
namespace {

using SweepUnit = Scenario;

TEST_F(SweepUnit, IsOffByDefaultKeepsFilesThatAnyoneCanReadAndOutlivesItsAdapter) {
  run_dpkg("--install");
  EXPECT_EQ(run("systemctl is-enabled pmad-sweep").out, "disabled\n");
  EXPECT_EQ(run("systemctl is-active pmad-sweep").out, "inactive\n");
  write_text("/etc/systemd/system/pmad-sweep.service.d/test.conf",
             "[Service]\nEnvironment=\"SWEEP_OPTIONS=-i 0.5 -C hca1\"\nRestartSec=1\n");
  must("systemctl daemon-reload");
  must("systemctl start pmad-sweep");
  const std::string file = "/var/lib/pmad-sweep/fabric.prom";
  const auto reports = [&](int errors) {
    wire("hca2/1", "symbol_error", errors);
    const std::string line =
        fmt::format(R"(symbol_error_total{{guid="0x0200000000010301",port="1"}} {})", errors);
    return eventually([&] { return occurrences(read_text(file), line) == 1; }, 30s);
  };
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
  EXPECT_THAT(answer.out, HasSubstr("SymbolErrorCounter +40"));
}

}  // namespace
}  // namespace lab
