// One daemon through all that starts and stops its threads. tests/sanitize runs it under each sanitizer, so
// nothing here depends on speed.
#include "scenarios/scenario.hpp"

namespace lab {
namespace {

class Sanitized : public Scenario {
 protected:
  void expect_service(Load& load) {
    wire("hca1/1", "symbol_error", ++symbol_errors_);
    EXPECT_TRUE(load.sees(symbol_errors_, 60s));
  }

 private:
  uint64_t symbol_errors_ = 0;
};

TEST_F(Sanitized, ReplugReloadFloodAndRestart) {
  const TempDir folder;
  const std::string config =
      fmt::format("ports = ['hca1', 'hca2']\nmetrics_file = '{}'\nsample_period_ms = 500\n", folder / "m");
  Daemon daemon({.config = config, .flags = ""});
  Load load([] { return Way{.lid = lid_of("hca1/1"), .gid = "fe80::200:0:1:201"}; },
            {.pause = 20ms, .patience = 1s});
  expect_service(load);

  for (int round = 0; round < 2; ++round) {
    wire("hca1", "present", 0);
    wire("hca1", "present", 1);
    expect_service(load);
  }
  for (const char* fault : {"device_fatal", "fail_qps"}) {
    wire("hca1", fault, 1);
    expect_service(load);
  }
  EXPECT_EQ(daemon.reload(config + "exclude = ['hca2', 'hca1/2']\npartitions = [0x7fff]\n").status, 0);
  EXPECT_EQ(daemon.reload(config).status, 0);
  {
    const Flood gets(request(kGet, kPortCountersExt), daemon.way());
    const Flood sets(clear_request(kPortCounters, 0xffff, 0), daemon.way("hca1/1", 0x8123), 0x8123);
    std::this_thread::sleep_for(2s);
    EXPECT_TRUE(eventually([&] { return daemon.status()["sets"] > 0; }, 60s));
  }
  for (const char* command : {"status", "check", "events"})
    EXPECT_NE(daemon.pmactl(command).out, "") << command;
  expect_service(load);

  EXPECT_EQ(daemon.stop(SIGTERM), 0);
  daemon.start();
  expect_service(load);
  EXPECT_EQ(daemon.stop(SIGTERM), 0);
  EXPECT_EQ(load.wrong(), 0);
  EXPECT_THAT(daemon.log(), Not(testing::ContainsRegex("Sanitizer|runtime error")));
}

}  // namespace
}  // namespace lab
