// Unmodified perfquery, ibqueryerrors and OpenSM.
#include <sstream>

#include "harness/perf_manager.hpp"
#include "scenarios/scenario.hpp"

namespace lab {
namespace {

using Stock = Scenario;

TEST_F(Stock, PerfqueryIsRedirectedOnBothPorts) {
  wire("hca1/1", "symbol_error", 101);
  wire("hca1/2", "symbol_error", 202);
  wire("hca1/1", "multicast_rcv_packets", 5'000'000'001);
  wire("hca1/2", "multicast_rcv_packets", 5'000'000'002);
  const Daemon daemon;
  for (const uint64_t number : {1, 2}) {
    const std::string port = fmt::format("hca1/{}", number);
    const uint64_t before = seen(port, "ud_rx");
    EXPECT_EQ(perfquery("", port)["SymbolErrorCounter"], 101 * number);
    EXPECT_EQ(perfquery("", port, "1")["SymbolErrorCounter"], 101);
    EXPECT_EQ(perfquery("-x", port)["PortMulticastRcvPkts"], 5'000'000'000 + number);
    EXPECT_EQ(seen(port, "ud_rx") - before, 6) << "ClassPortInfo and the counters, three times";
    EXPECT_EQ(perfquery("-a", port)["SymbolErrorCounter"], 303);
  }
  const std::string errors = run_stock("ibqueryerrors -C hca0").out;
  EXPECT_THAT(errors, HasSubstr("GUID 0x200000000010201 port 1: [SymbolErrorCounter == 101 "));
  EXPECT_THAT(errors, HasSubstr("GUID 0x200000000010202 port 2: [SymbolErrorCounter == 202 "));
}

TEST_F(Stock, EachAttributeHasItsOwnBaseline) {
  wire("hca1/1", "symbol_error", 77);
  const Daemon daemon;
  perfquery("-R", "hca1/1", "1");
  EXPECT_EQ(perfquery("", "hca1/1")["SymbolErrorCounter"], 0);
  EXPECT_THAT(run_stock("ibqueryerrors -C hca0").out, HasSubstr("[SymbolErrorCounter == 77 "));

  wire("hca1/1", "symbol_error", 80);
  await_new_sample("hca1/1");
  EXPECT_THAT(run_stock("ibqueryerrors -C hca0 -k").out, HasSubstr("[SymbolErrorCounter == 80 "));
  EXPECT_EQ(perfquery("", "hca1/1")["SymbolErrorCounter"], 0);
  EXPECT_EQ(perfquery("-x", "hca1/1")["SymbolErrorCounter"], 0);
  EXPECT_EQ(hardware("hca1/1", "symbol_error"), 80);
  EXPECT_EQ(daemon.status()["totals"]["SymbolErrorCounter"], 80);
  EXPECT_GE(daemon.times_logged(fmt::format("Set(PortCounters) from LID {} QP 1", lid_of("hca0/1"))), 1);
}

TEST_F(Stock, OptionalAttributesAreRefusedAtOnce) {
  const Daemon daemon;
  Endpoint client;
  for (const uint16_t attribute :
       std::to_array<uint16_t>({0x15, 0x16, 0x17, 0x1c, 0x1f, 0x30, 0x36, 0x37, 0xff00})) {
    const Packet asked = request(kGet, attribute, 1);
    EXPECT_EQ(client.ask(asked, daemon.way()), reply_to(asked, 0x000c));
    EXPECT_EQ(client.ask(asked, daemon.way().at(1)), reply_to(asked, 0x000c));
  }
  EXPECT_NE(run_stock("perfquery -C hca0 -E {} 1", lid_of("hca1/1")).status, 0);
}

class PerfMgr : public Scenario {
 protected:
  static void manage(std::string_view config = "") { replace_subnet(with_perf_manager(config)); }

  // Counted at hca2, where the driver answers.
  static void await_sweeps(uint64_t count) {
    const auto requests = [] { return seen("hca2/1", "gsi_rx"); };
    const uint64_t goal = requests() + (2 * count);  // PortCounters and PortCountersExtended
    ASSERT_TRUE(eventually([&] { return requests() >= goal; }, 10s + count * 2s));
  }

  // Every ERR line but 543x, with which OpenSM reports a counter that it read.
  static std::vector<std::string> errors() {
    std::vector<std::string> found;
    std::istringstream lines(subnet().log());
    for (std::string line; std::getline(lines, line);) {
      if (occurrences(line, "ERR") > occurrences(line, "ERR 543")) found.push_back(line);
    }
    return found;
  }

  static uint64_t symbol_errors_added() { return counted_by_manager(subnet()); }

  // OpenSM misses nothing that is counted once it reads pmad again, so one more error ends the wait.
  static void expect_one_more_than(uint64_t truth) {
    const uint64_t before = seen("hca1/1", "ud_rx");
    ASSERT_TRUE(eventually([&] { return seen("hca1/1", "ud_rx") >= before + 4; }, 30s)) << "it is redirected";
    wire("hca1/1", "symbol_error", truth + 1);
    EXPECT_TRUE(eventually([&] { return symbol_errors_added() > truth; }, 20s));
    EXPECT_EQ(symbol_errors_added(), truth + 1) << subnet().log();
  }

  static bool manager_reads_zeros(size_t times) {
    return eventually([&] { return occurrences(subnet().log(), "ERR 540A") >= times; }, 30s);
  }
};

TEST_F(PerfMgr, FollowsTheRedirectWithoutError) {
  const Daemon daemon;
  wire("hca1/1", "symbol_error", 7);
  const uint64_t before = seen("hca1/1", "ud_rx");
  manage();
  EXPECT_TRUE(eventually([&] { return seen("hca1/1", "ud_rx") - before >= 7; }, 30s));
  EXPECT_THAT(errors(), testing::IsEmpty());
  EXPECT_EQ(symbol_errors_added(), 7);
}

TEST_F(PerfMgr, CountsNothingTwiceAfterReadingTheKernelsZeros) {
  Daemon daemon;
  wire("hca1/1", "symbol_error", 600);
  manage();
  ASSERT_TRUE(eventually([] { return symbol_errors_added() == 600; }));
  daemon.stop(SIGKILL);
  ASSERT_TRUE(manager_reads_zeros(1));
  wire("hca1/1", "symbol_error", 630);
  daemon.start();
  expect_one_more_than(630);
  EXPECT_EQ(daemon.status()["totals"]["SymbolErrorCounter"], 631);
  EXPECT_EQ(perfquery("-x", "hca1/1")["SymbolErrorCounter"], 631);

  // A replug that is active at once, with a daemon that is slow to see it.
  daemon.process().signal(SIGSTOP);
  wire("hca1", "present", 0);
  wire("hca1", "present", 1);
  ASSERT_TRUE(manager_reads_zeros(2));
  daemon.process().signal(SIGCONT);
  expect_one_more_than(631);
}

TEST_F(PerfMgr, ClearsOnceAndCountsRightThroughAReset) {
  const Daemon daemon;
  manage("perfmgr_max_outstanding_queries 3\n");
  await_sweeps(2);
  wire("hca1/1", "symbol_error", 50000);
  await_sweeps(3);
  EXPECT_EQ(daemon.status()["sets"], 1);
  EXPECT_EQ(symbol_errors_added(), 50000);

  for (const CounterName& counter : kCounterNames) wire("hca1/1", counter.file, 0);
  wire("hca1/1", "symbol_error", 5);
  await_sweeps(2);
  wire("hca1/1", "symbol_error", 12);
  EXPECT_TRUE(eventually([] { return symbol_errors_added() == 50012; }, 15s)) << subnet().log();
  for (const char* code : {"ERR 540A", "ERR 540B", "ERR 541A"})
    EXPECT_THAT(subnet().log(), Not(HasSubstr(code)));
}

TEST_F(PerfMgr, CountsRightThroughReplugsOfAPortThatWaitsForTheManager) {
  const Daemon daemon;
  wire("hca1/1", "symbol_error", 7);
  manage();
  ASSERT_TRUE(eventually([] { return symbol_errors_added() == 7; }));
  for (int round = 0; round < 3; ++round) {
    const uint32_t old_qp = daemon.qp();
    wire("hca1/1", "link", 0);
    wire("hca1", "present", 0);
    wire("hca1", "present", 1);
    // A real link takes seconds to train.
    ASSERT_TRUE(eventually([&] { return daemon.qp() > old_qp; }));
    wire("hca1/1", "link", 1);
    subnet().signal(SIGHUP);
    ASSERT_TRUE(eventually([] { return is_active("hca1/1"); }, 30s));
  }
  expect_one_more_than(7);
}

TEST_F(PerfMgr, WorksWithoutAskingForClassPortInfo) {
  const Daemon daemon;
  manage("perfmgr_query_cpi FALSE\nperfmgr_max_outstanding_queries 3\n");
  wire("hca1/1", "symbol_error", 50000);
  EXPECT_TRUE(eventually([&] { return daemon.status()["sets"] == 1; }));
  wire("hca1/1", "symbol_error", 50003);
  EXPECT_TRUE(eventually([] { return symbol_errors_added() == 50003; })) << subnet().log();
  EXPECT_EQ(daemon.status()["sets"], 1);
  for (const char* code : {"ERR 540A", "ERR 540B", "ERR 541A"})
    EXPECT_THAT(subnet().log(), Not(HasSubstr(code)));
}

}  // namespace
}  // namespace lab
