// Load, claim, kill, replug and unload, over and over and under traffic. The lab fails on a kernel warning.
#include "scenarios/takeover/module.hpp"

namespace lab {
namespace {

using TakeOverCycles = WithModule;

// Each run is 20 cycles; --gtest_repeat makes more.
TEST_F(TakeOverCycles, LeaveTheKernelSoundAndTheDriverAnswering) {
  constexpr int kCycles = 20;
  const Way qp1 = qp1_of("hca2/1");
  wire("hca2/1", "symbol_error", 5);
  // So that the wrapper often has a call asleep in the driver.
  wire("hca2", "pma_delay_us", 200);
  const std::jthread traffic([&](const std::stop_token& stop) {
    for (Endpoint client; !stop.stop_requested(); std::this_thread::sleep_for(5ms)) {
      for (const uint16_t attribute : {kPortCounters, uint16_t{0x15}})
        client.send(request(kGet, attribute), qp1);
      client.poll([](auto&&...) {});
      read_text(sysfs_of("hca2/1") / "counters/symbol_error");
    }
  });

  Endpoint client;
  const auto is_redirected = [&] {
    return status_of(client.ask(request(kGet, kClassPortInfo), qp1)) == 0x0002;
  };
  for (int cycle = 0; cycle < kCycles; ++cycle) {
    Daemon daemon(kTakingOver);
    ASSERT_TRUE(is_redirected()) << "cycle " << cycle;
    // Every other time the device goes while it is claimed.
    if (cycle % 2 == 0) daemon.stop(SIGKILL);
    wire("hca2", "present", 0);
    if (cycle % 2 != 0) daemon.stop(SIGKILL);
    wire("hca2", "present", 1);
    ASSERT_EQ(unload_module(), 0);
    ASSERT_FALSE(is_redirected());
    ASSERT_EQ(symbol_errors(client.ask(request(kGet, kPortCounters), qp1)), 5);
    load_module();
  }
}

TEST_F(TakeOverCycles, UnloadingUnderLoadLosesNoRequest) {
  wire("hca1", "driver_pma", 1);
  wire("hca1", "pma_delay_us", 200);
  std::atomic<uint64_t> answered = 0;
  // The claim on the first port sends the requests of the second through the wrapper.
  const std::jthread traffic([&](const std::stop_token& stop) {
    const Way qp1 = qp1_of("hca1/2");
    for (Endpoint client; !stop.stop_requested(); ++answered)
      ASSERT_TRUE(client.try_ask(request(kGet, kPortCounters), qp1, 10s));
  });
  for (int cycle = 0; cycle < 10; ++cycle) {
    {
      const Claim claim("hca1/1");
      const uint64_t goal = answered + 10;
      ASSERT_TRUE(eventually([&] { return answered >= goal; }));
    }
    ASSERT_EQ(unload_module(), 0);
    load_module();
  }
}

}  // namespace
}  // namespace lab
