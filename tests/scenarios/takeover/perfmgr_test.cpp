// What OpenSM's PerfMgr counts while a port changes hands.
#include "harness/perf_manager.hpp"
#include "scenarios/takeover/module.hpp"

namespace lab {
namespace {

class TakeOverPerfMgr : public WithModule {
 protected:
  static void manage() { replace_subnet(with_perf_manager()); }
  static uint64_t counted(std::string_view counter) { return counted_by_manager(subnet(), counter); }

  // Adds errors to the hardware, and waits until OpenSM has counted as many as were ever added.
  void add_and_expect(uint64_t symbol_error_count) {
    wire("hca2/1", "symbol_error", hardware("hca2/1", "symbol_error") + symbol_error_count);
    added_ += symbol_error_count;
    EXPECT_TRUE(eventually([&] { return counted("SymbolErrorCounter") >= added_; }, 20s));
    EXPECT_EQ(counted("SymbolErrorCounter"), added_) << subnet().log();
  }

  static void await_hardware_clear() {
    ASSERT_TRUE(eventually([] { return hardware("hca2/1", "symbol_error") == 0; }, 20s));
  }

  uint64_t added_ = 0;
};

TEST_F(TakeOverPerfMgr, IsRedirectedAndCountsRightThroughAHandBack) {
  const Daemon daemon(kTakingOver);
  const uint64_t before = seen("hca2/1", "ud_rx");
  manage();
  add_and_expect(50000);
  ASSERT_TRUE(eventually([&] { return daemon.status("hca2/1")["sets"] == 1; }));
  EXPECT_EQ(hardware("hca2/1", "symbol_error"), 50000);
  wire("hca2/1", "port_rcv_errors", 2);
  add_and_expect(5);
  EXPECT_GE(seen("hca2/1", "ud_rx") - before, 4);
  EXPECT_THAT(subnet().log(), Not(HasSubstr("ERR 540A")));

  ASSERT_EQ(daemon.reload("").status, 0);
  EXPECT_EQ(hardware("hca2/1", "symbol_error"), 0) << "the reset that pmad had kept from it";
  // It must leave the UD QP, or it would read pmad and clear the hardware for ever.
  ASSERT_TRUE(eventually([] { return occurrences(subnet().log(), "ERR 540A") == 1; }, 20s));
  add_and_expect(50000);
  await_hardware_clear();
  add_and_expect(1);
  EXPECT_EQ(counted("PortRcvErrors"), 2);
}

TEST_F(TakeOverPerfMgr, CountsNothingTwiceWhenPmadIsKilledAfterItsReset) {
  Daemon daemon(kTakingOver);
  wire("hca2/1", "multicast_rcv_packets", 9);
  manage();
  add_and_expect(50000);
  ASSERT_TRUE(eventually([&] { return daemon.status("hca2/1")["sets"] == 1; }));
  add_and_expect(5);
  daemon.stop(SIGKILL);
  EXPECT_EQ(hardware("hca2/1", "symbol_error"), 0) << "the module passes the reset on";
  EXPECT_EQ(hardware("hca2/1", "multicast_rcv_packets"), 9) << "nobody had reset the traffic";
  ASSERT_TRUE(eventually([] { return occurrences(subnet().log(), "ERR 540A") == 1; }, 20s));
  add_and_expect(3);
  daemon.start();
  EXPECT_EQ(daemon.status("hca2/1")["totals"]["SymbolErrorCounter"], 50008);
}

TEST_F(TakeOverPerfMgr, SeesNoJumpWhenPmadTakesOverOrIsKilled) {
  Daemon daemon({.config = "sample_period_ms = 100\n", .flags = kTakingOver.flags});
  wire("hca2/1", "symbol_error", added_ = 50000);
  ASSERT_TRUE(eventually([&] { return daemon.status("hca2/1")["totals"]["SymbolErrorCounter"] == 50000; }));
  manage();
  await_hardware_clear();
  add_and_expect(7);

  ASSERT_EQ(daemon.reload(kTakingOver.config).status, 0);
  add_and_expect(1);
  EXPECT_EQ(daemon.status("hca2/1")["totals"]["SymbolErrorCounter"], 50008);
  EXPECT_TRUE(eventually([&] { return daemon.status("hca2/1")["requests"]["ud"] > 1; }, 20s))
      << "it is redirected";
  daemon.stop(SIGKILL);
  add_and_expect(2);
  for (const char* code : {"ERR 540A", "ERR 540B"}) EXPECT_THAT(subnet().log(), Not(HasSubstr(code)));
}

}  // namespace
}  // namespace lab
