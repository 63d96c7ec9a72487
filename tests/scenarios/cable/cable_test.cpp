// The physical layer through a real kernel, from simulated firmware on hca1.
#include "scenarios/scenario.hpp"

namespace lab {
namespace {

using Cables = Scenario;

TEST_F(Cables, AreReadOverEitherTransport) {
  wire("hca1", "device_id", 0x101b);
  const TempDir files;
  write_text(files / "devices", R"({"0": {"ports": {"1": {"serial": "MT2117", "symbol_ber": 1e-10}}}})");
  const Process firmware(fmt::format("phy_device {} hca1", files / "devices"));
  ASSERT_TRUE(eventually([&] { return firmware.out() == "ready\n"; })) << firmware.err();

  for (const char* transport : {"ud", "umad"}) {
    const Result result = run("pmactl cable -C hca0 --transport {} {}", transport, lid_of("hca1/1"));
    EXPECT_EQ(result.status, 4) << result.err;
    EXPECT_THAT(result.out, HasSubstr("MT2117"));
    EXPECT_THAT(result.out, HasSubstr("symbol BER 1.0e-10"));
    EXPECT_THAT(result.out, testing::ContainsRegex("not available: sw0[^\n]*the device is not NVIDIA's"));
  }
  EXPECT_THAT(run("pmactl cable -C hca1/1").out, HasSubstr("MT2117"));
  EXPECT_EQ(firmware.out(), "ready\n");
}

// With no agent for the class, the kernel sends the request back with an error.
TEST_F(Cables, OfAnAdapterThatRefusesAreNotAvailable) {
  wire("hca2", "device_id", 0x101b);
  const Result result = run("pmactl cable -C hca0 {}", lid_of("hca2/1"));
  EXPECT_EQ(result.status, 3) << result.err;
  EXPECT_THAT(result.out, HasSubstr("the device refuses GeneralInfo"));
}

}  // namespace
}  // namespace lab
