// How old a reply may be, and how often the hardware is read for it.
#include "scenarios/scenario.hpp"

namespace lab {
namespace {

using Freshness = Scenario;

constexpr uint64_t kReadsPerSample = kCounterNames.size();

TEST_F(Freshness, AnOldSampleIsRefreshedBeforeTheReply) {
  const Daemon daemon;
  Endpoint client;
  for (uint64_t value = 1; value <= 4; ++value) {
    wire("hca1/1", "symbol_error", value);
    let_sample_expire();
    EXPECT_EQ(symbol_errors(client.ask(request(kGet, kPortCounters),
                                       daemon.way().at(value % 2 == 0 ? 1 : daemon.qp()))),
              value);
  }
}

TEST_F(Freshness, HardwareReadsDoNotGrowWithGetsOrSets) {
  const Daemon daemon({.flags = "--port hca1/1"});
  const uint64_t before = seen("hca1/1", "pma_calls");
  const auto began = Clock::now();
  {
    const Flood gets(request(kGet, kPortCountersExt), daemon.way());
    const Flood sets(clear_request(kPortCounters, 0xffff, 0), daemon.way("hca1/1", 0x8123), 0x8123);
    std::this_thread::sleep_for(2s);
  }
  const uint64_t samples = (seen("hca1/1", "pma_calls") - before) / kReadsPerSample;
  EXPECT_LE(samples, ((Clock::now() - began) / 55ms) + 2);
  EXPECT_GT(daemon.status()["requests"]["ud"], 20 * samples);
  EXPECT_GT(daemon.status()["sets"], 10);
  EXPECT_LE(daemon.times_logged("Set(PortCounters)"), 6);
}

TEST_F(Freshness, AnIdlePortIsSampledOncePerPeriodAndAnUnservedDeviceNever) {
  const uint64_t left_out = seen("hca2/1", "pma_calls");
  const Daemon daemon({.config = "sample_period_ms = 500\nexclude = [\"hca2\"]\n", .flags = ""});
  const uint64_t before = seen("hca1/1", "pma_calls");
  const auto periods = time_of([] { std::this_thread::sleep_for(2s); }) / 500ms;
  EXPECT_NEAR(static_cast<double>(seen("hca1/1", "pma_calls") - before) / kReadsPerSample,
              static_cast<double>(periods), 1.25);  // each may come 5% early
  EXPECT_EQ(seen("hca2/1", "pma_calls"), left_out);
  EXPECT_TRUE(daemon.status("hca2/1").is_null());
}

TEST_F(Freshness, ASlowSourceRestsAndHoldsUpNobodyForLong) {
  wire("hca1/1", "symbol_error", 1);
  const Daemon daemon;
  Endpoint client;
  const Way way = daemon.way();
  wire("hca1", "pma_delay_us", 50'000);  // a sample takes over a second
  wire("hca1/1", "symbol_error", 2);
  let_sample_expire();

  const uint64_t before = seen("hca1/1", "pma_calls");
  const auto began = Clock::now();
  client.send(request(kGet, kPortCounters), way);
  client.send(request(kGet, kClassPortInfo), way);
  EXPECT_EQ(attribute_of(client.receive(1s).value_or(Arrival{Packet(256)}).packet), kClassPortInfo);
  EXPECT_EQ(symbol_errors(client.receive(1s).value_or(Arrival{Packet(256)}).packet), 1)
      << "the last good sample";
  EXPECT_GE(Clock::now() - began, 100ms);
  EXPECT_LT(Clock::now() - began, 700ms);

  Load load("hca1/1");
  EXPECT_TRUE(load.sees(2, 3s));
  std::this_thread::sleep_until(began + 4s);
  EXPECT_EQ(seen("hca1/1", "pma_calls") - before, kReadsPerSample)
      << "it rests four times as long as it took";
  wire("hca1", "pma_delay_us", 0);
}

}  // namespace
}  // namespace lab
