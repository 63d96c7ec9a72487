// The package and its unit, unchanged, on a large host and on one with every kind of adapter.
#include <list>

#include "harness/adapter.hpp"
#include "harness/package.hpp"
#include "harness/perf_manager.hpp"
#include "scenarios/scenario.hpp"

namespace lab {
namespace {

class Installation : public Scenario {
 protected:
  void TearDown() override {
    if (HasFailure()) std::fputs(run("journalctl -n 80 -u pmad").out.c_str(), stdout);
    run("systemctl stop pmad");
    fs::remove_all("/run/pmad");
  }

  static size_t ports_serving() {
    const Json ports = daemon_status(kUnitSocket)["ports"];
    return std::ranges::count_if(ports, [](const Json& port) { return port["phase"] == "serving"; });
  }
};

// It comes first, because it needs a host that has never had the group.
TEST_F(Installation, EndsWithEveryKindOfAdapterServedOrPassedOver) {
  const std::vector<std::vector<std::string>> kinds{
      {"virtual_function 1", "node_guid 0"},
      {"node_guid 0x77"},
      {"node_guid 0x77"},
      {"smi_only 1"},
      {"/1 representor 1"},
      {"omni_path 1"},
      {"grh_required 1"},
      {"driver mlx5_core", "pci 0000:90:00.0", "vpd_sw_mng 1"},
      {"driver mlx5_core", "pci 0000:90:00.1"},
      {"driver mlx5_core"},
  };
  std::list<Adapter> adapters;
  for (const auto& settings : kinds)
    adapters.emplace_back(fmt::format("hca{}", 3 + adapters.size()), settings);
  for (const char* device : {"hca10", "hca11", "hca12"}) wire(device, "restricted", 1);
  wire("hca13", "restricted", 2);
  wire("hca14", "no_qp_reset", 1);
  wire("hca1/1", "symbol_error", 41);
  const auto reads_of_marked = [] { return seen("hca10/1", "pma_calls") + seen("hca11/1", "pma_calls"); };
  const uint64_t before = reads_of_marked();

  run_dpkg("--unpack");
  std::this_thread::sleep_for(3500ms);  // udev looks for new rules at most every 3 s
  must("udevadm trigger --settle /sys/class/infiniband_mad/umad0");
  must("dpkg --force-depends --configure pmad");
  EXPECT_TRUE(eventually([] { return ports_serving() == 31; }, 60s));
  write_text(kUnitConfig, "ports = ['*']\n");
  must("systemctl reload pmad");
  EXPECT_TRUE(eventually([] { return ports_serving() == 32; }, 30s));

  const Result doctor = run("pmactl doctor");
  EXPECT_EQ(doctor.status, 0) << doctor.out;
  EXPECT_EQ(occurrences(doctor.out, "passed over"), 5);
  EXPECT_THAT(doctor.out, HasSubstr("hca11/1: passed over: udev has marked it"));
  EXPECT_THAT(doctor.out, HasSubstr("pmad gives no counters: the function refuses"));
  EXPECT_EQ(reads_of_marked(), before);

  uint64_t redirected = seen("hca1/1", "ud_rx");
  EXPECT_EQ(perfquery("", "hca1/1")["SymbolErrorCounter"], 41);
  EXPECT_GT(seen("hca1/1", "ud_rx"), redirected);
  redirected = seen("hca1/1", "ud_rx");
  replace_subnet(with_perf_manager());
  EXPECT_TRUE(eventually([] { return occurrences(subnet().log(), "SymbolErrorCounter : 41 ") == 1; }, 60s));
  EXPECT_GE(seen("hca1/1", "ud_rx"), redirected + 2);
  EXPECT_EQ(must("journalctl -q -o cat -p err -u pmad"), "");
  must("systemctl stop pmad");
}

TEST_F(Installation, TheUnitServesThirtySevenPortsWithSixteenPartitionsEach) {
  stop_subnet();
  std::vector<std::string> ports{"hca1/2", "sw0/0"};
  for (int hca = 0; hca < 35; ++hca) ports.push_back(fmt::format("hca{}/1", hca));
  for (const std::string& port : ports) {
    for (uint64_t index = 1; index < 16; ++index) wire(port, fmt::format("pkey{}", index), 0x8100 + index);
  }
  if (!fs::exists(kUnitConfig)) run_dpkg("--install");
  write_text(kUnitConfig, "partitions = [0xffff]\n");
  must("systemctl restart pmad");
  ASSERT_TRUE(eventually([] { return ports_serving() == 37; }, 60s));
  const auto settled_usage = [] {
    eventually([] { return occurrences(daemon_status(kUnitSocket).dump(), "being probed") == 0; }, 60s);
    return usage_of(std::stoi(unit_property("MainPID")));
  };
  const Usage before = settled_usage();

  write_text(kUnitConfig, "");
  must("systemctl reload pmad");
  EXPECT_TRUE(eventually(
      [] { return occurrences(daemon_status(kUnitSocket).dump(), "\"pkey\"") == size_t{37} * 16; }, 60s));
  const Usage after = settled_usage();
  const uint64_t kib_each = (after.resident_kib - before.resident_kib) / (uint64_t{37} * 15);
  fmt::print("37 ports: {} descriptors, {} KiB resident, {} KiB for an idle partition\n", after.descriptors,
             after.resident_kib, kib_each);
  EXPECT_LT(kib_each, 150);
  EXPECT_EQ(occurrences(daemon_status(kUnitSocket).dump(), "\"problem\":null"), 37);
  EXPECT_EQ(unit_property("NRestarts"), "0");

  Load load("hca1/1", {.pkey = 0x810f, .window = 200, .patience = 3s});
  EXPECT_TRUE(load.sees(0, 10s));
  EXPECT_EQ(load.lost(), 0);
}

}  // namespace
}  // namespace lab
