// pmad-sweep.service from the built package, under real systemd.
#include "harness/package.hpp"
#include "scenarios/scenario.hpp"

namespace lab {
namespace {

using SweepUnit = Scenario;

TEST_F(SweepUnit, IsOffByDefaultAndKeepsAFileThatAnyoneCanRead) {
  run_dpkg("--install");
  EXPECT_EQ(run("systemctl is-enabled pmad-sweep").out, "disabled\n");
  EXPECT_EQ(run("systemctl is-active pmad-sweep").out, "inactive\n");
  write_text("/etc/systemd/system/pmad-sweep.service.d/test.conf",
             "[Service]\nEnvironment=\"SWEEP_OPTIONS=-i 0.5\"\n");
  must("systemctl daemon-reload");
  must("systemctl start pmad-sweep");
  const std::string file = "/var/lib/pmad-sweep/fabric.prom";
  for (const int errors : {5, 6}) {
    wire("hca2/1", "symbol_error", errors);
    const std::string line =
        fmt::format(R"(symbol_error_total{{guid="0x0200000000010301",port="1"}} {})", errors);
    ASSERT_TRUE(eventually([&] { return occurrences(read_text(file), line) == 1; }, 30s))
        << run("journalctl -u pmad-sweep").out;
  }
  must("promtool check metrics <{}", file);
  EXPECT_EQ(run("{} cat {}", kAsNobody, file).status, 0);
  must("systemd-analyze security --threshold=20 pmad-sweep");
  must("systemctl stop pmad-sweep pmad");
}

}  // namespace
}  // namespace lab
