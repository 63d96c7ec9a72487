// What lies behind a port, on either link layer: its PCIe links, its firmware and its PCI function.
#include "harness/adapter.hpp"
#include "scenarios/health/health_scenario.hpp"

namespace lab {
namespace {

using HostParts = Scenario;

// Both ways of asking give this.
void expect_of_host(const Daemon& daemon, int status, const std::string& pattern) {
  EXPECT_THAT(check(daemon), says(status, pattern));
  EXPECT_THAT(run("pmactl check --whole-host -C hca0 {}", lid_of("hca1/1")), says(status, pattern))
      << "in band";
}

TEST_F(HostParts, EachPcieLinkUpToTheRootIsJudged) {
  const Adapter in_a_slower_slot("hca1", {"pcie_width 16", "pcie_most 32", "pcie_speed 16"});
  const Adapter behind_a_switch("hca2", {"pcie_width 16", "pcie_most 32", "pcie_switch 1"});
  Daemon daemon({.flags = "--port 'hca[12]'"});
  expect_of_host(daemon, 0, "^OK");
  const char* const uplink = "/sys/module/softib/parameters/uplink_speed";
  must("sh -c 'echo 16 >{}'", uplink);
  expect_of_host(daemon, 1, "^UNHEALTHY: hca2/1 PCIe uplink of f3:00.0 is x16 16 GT/s, was x16 32 GT/s\n");
  daemon.stop(SIGTERM);
  EXPECT_THAT(check(daemon),
              says(0, "^WARNING: hca2/1 PCIe uplink of f3:00.0 is x16 16 GT/s, could be x16 32 GT/s\n"));
  must("sh -c 'echo 32 >{}'", uplink);
}

TEST_F(HostParts, OneAdapterWithOtherFirmwareIsAWarning) {
  wire("hca2", "firmware", 3004);
  const Daemon daemon({.flags = "--port 'hca[12]'"});
  expect_of_host(daemon, 0, "^WARNING: hca2/1 firmware 28.39.3004, [23] like rails have 28.39.1002\n");
}

// The lab's adapters are platform devices, so the bus is a folder that is mounted in its place.
TEST_F(HostParts, AnAdapterWhoseProbeFailedIsMissedWithoutAMemory) {
  const TempDir bus;
  const auto add_function = [&](const std::string& address, const char* driver) {
    for (const auto& [file, text] :
         {std::pair("class", "0x020700"), {"vendor", "0x15b3"}, {"device", "0x1021"}})
      write_text(bus.path() / address / file, text);
    fs::create_directory_symlink(driver, bus.path() / address / "driver");
  };
  add_function("0000:3b:00.0", "vfio-pci");
  const std::string with_bus = fmt::format(
      R"(unshare -m sh -c 'mount --bind {} /sys/bus/pci/devices && exec "$@"' -)", bus.path().string());
  const Daemon daemon({.wrapper = with_bus});
  expect_of_host(daemon, 0, "^OK");
  add_function("0000:5e:00.0", "mlx5_core");
  expect_of_host(daemon, 1, "^UNHEALTHY: the adapter at 5e:00.0 has no RDMA device\n");
  fs::remove(bus.path() / "0000:5e:00.0/driver");
  expect_of_host(daemon, 1, "^UNHEALTHY: the adapter at 5e:00.0 has no driver\n");
  EXPECT_THAT(run("{} pmactl check", with_bus), says(1, "5e:00.0 has no driver \\(no daemon\\)"));
}

}  // namespace
}  // namespace lab
