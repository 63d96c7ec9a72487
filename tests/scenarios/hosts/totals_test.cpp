// Totals on sources that misread, refuse or share a GUID, and what pmad's own attribute says of them.
#include "harness/adapter.hpp"
#include "scenarios/scenario.hpp"

namespace lab {
namespace {

using Totals = Scenario;

constexpr auto kLongerThanAFall = 1700ms;

Json total_of(const Daemon& daemon, std::string_view port, const char* counter = "SymbolErrorCounter") {
  const Json status = daemon.status(port);
  return status.is_null() ? Json() : status["totals"].value(counter, Json());
}

bool reaches(const Daemon& daemon, std::string_view port, uint64_t total,
             const char* counter = "SymbolErrorCounter") {
  return eventually([&] { return total_of(daemon, port, counter) == total; });
}

TEST_F(Totals, OfTwoRoceLinksWithOneMacStayApartThroughARestartAndARename) {
  must(R"(sh -ec 'for n in 5 6; do ip link add twin$n address 02:00:00:00:00:07 type veth peer name peer$n
                                   rdma link add rxe$n type rxe netdev twin$n; done')");
  const CounterTree tree;
  tree.fill("rxe5/1", 1000);
  tree.fill("rxe6/1", 4);
  {
    Daemon daemon({.config = tree.config() + "sample_period_ms = 50\n", .flags = "--port 'rxe*'"});
    EXPECT_EQ(daemon.status("rxe5/1")["guid"], daemon.status("rxe6/1")["guid"]);
    // After a reset the total is no longer the reading, so a lost one would show.
    for (const char* port : {"rxe6/1", "rxe0/1"}) tree.fill(port, 0);
    await_samples_over(kLongerThanAFall, daemon, {"rxe6/1"});
    for (const char* port : {"rxe6/1", "rxe0/1"}) tree.fill(port, 6);
    EXPECT_TRUE(reaches(daemon, "rxe6/1", 10));
    daemon.restart(SIGKILL);
    EXPECT_EQ(total_of(daemon, "rxe6/1"), 10);
    must("rdma dev set rxe6 name rxe0");
    EXPECT_TRUE(reaches(daemon, "rxe0/1", 10));
    daemon.restart(SIGKILL);
    await_samples_over(kLongerThanAFall, daemon, {"rxe0/1", "rxe5/1"});
    EXPECT_EQ(total_of(daemon, "rxe0/1"), 10);
    EXPECT_EQ(total_of(daemon, "rxe5/1"), 1000);
  }
  must("sh -c 'rdma link delete rxe0; rdma link delete rxe5; ip link delete twin5; ip link delete twin6'");
}

TEST_F(Totals, OfVirtualFunctionsWithGuidZeroStayApart) {
  const Adapter first("hca1", {"virtual_function 1", "node_guid 0"});
  const Adapter second("hca2", {"virtual_function 1", "node_guid 0"});
  wire("hca1/1", "symbol_error", 1000);
  wire("hca2/1", "symbol_error", 10);
  Daemon daemon({.config = "sample_period_ms = 50\n", .flags = ""});
  EXPECT_TRUE(daemon.status().is_null()) << "they are served only when named";
  daemon.reload("sample_period_ms = 50\nports = ['hca1/1', 'hca2']\n");
  await_samples_over(kLongerThanAFall, daemon, {"hca1/1", "hca2/1"});
  daemon.restart(SIGKILL);
  EXPECT_EQ(daemon.status()["guid"], "0x0000000000000000");
  EXPECT_EQ(total_of(daemon, "hca1/1"), 1000);
  EXPECT_EQ(total_of(daemon, "hca2/1"), 10);
}

TEST_F(Totals, AreNotMisledByAMisreadingOrAStepBack) {
  constexpr uint64_t kWords = uint64_t{1} << 40;
  const CounterTree tree;
  tree.fill("hca1/1", 1000);
  tree.set("hca1/1", "port_xmit_data", kWords);
  const Daemon daemon({.config = tree.config() + "sample_period_ms = 20\n", .flags = "--port hca1/1"});
  tree.set("hca1/1", "port_xmit_data", kWords - 100);
  tree.set("hca1/1", "link_downed", 2);
  tree.set("hca1/1", "symbol_error", 0);
  await_samples_over(200ms, daemon, {"hca1/1"});
  tree.set("hca1/1", "symbol_error", 1001);
  EXPECT_TRUE(reaches(daemon, "hca1/1", 1002, "LinkDownedCounter")) << "a fall that stays is a reset";
  EXPECT_EQ(perfquery("-x", "hca1/1")["SymbolErrorCounter"], 1001);
  EXPECT_EQ(perfquery("-x", "hca1/1")["PortXmitData"], kWords);
}

TEST_F(Totals, WaitForAStateFileThatCannotBeOpened) {
  wire("hca1/1", "symbol_error", 500);
  Daemon daemon({.config = "sample_period_ms = 50\n", .flags = "--port hca1/1"});
  wire("hca1/1", "symbol_error", 3);
  ASSERT_TRUE(reaches(daemon, "hca1/1", 503));
  wire("hca1", "present", 0);
  daemon.restart(SIGKILL);
  const std::string file = daemon.state_dir() / "0200000000010201-1.state";
  const std::string stored = read_text(file);

  Process tracer(fmt::format("strace -f -o /dev/null -P {} -e inject=openat:error=EMFILE -p {}", file,
                             daemon.process().pid()));
  EXPECT_TRUE(eventually([&] { return occurrences(tracer.err(), "attached") > 0; }));
  wire("hca1", "present", 1);
  EXPECT_TRUE(eventually([&] { return daemon.qp() != 0; }, 30s));
  EXPECT_FALSE(Endpoint().try_ask(request(kGet, kPortCounters), daemon.way(), 500ms));
  EXPECT_THAT(daemon.status()["state_error"].dump(), HasSubstr("Too many open files"));
  EXPECT_EQ(read_text(file), stored);
  tracer.stop(SIGINT);
  EXPECT_TRUE(reaches(daemon, "hca1/1", 503));
  EXPECT_FALSE(fs::exists(file + ".damaged"));
}

TEST_F(Totals, PmadPortStatusSaysWhatIsAbsentUnreadableAndSaturated) {
  const CounterTree tree;
  tree.fill("hca1/1", 4);
  tree.set("hca1/1", "link_downed", 255);
  Daemon daemon({.config = tree.config()});
  tree.write("hca1/1", "symbol_error", "N/A\n");
  perfquery("-R", "hca1/1");
  await_new_sample("hca1/1");
  const auto status = [&] { return Endpoint().ask(request(kGet, kPmadPortStatus), daemon.way()); };
  const Packet reply = status();
  const auto hex = [&](size_t at, size_t length) {
    return from_hex(to_hex(std::span(reply).subspan(at, length)));
  };
  EXPECT_EQ(hex(kData, 4), from_hex("01 00 01 00"));
  EXPECT_LT(peek(reply, kData + 4, 4), 2000);
  // QP1Dropped, SymbolErrorCounter, LinkDownedCounter, and "pmad".
  EXPECT_EQ(hex(kData + 16, 28), from_hex("0000000000001000 0000000000000001 0000000000000004 706d6164"));
  EXPECT_EQ(std::string(reinterpret_cast<const char*>(&reply[128])) + '\n', must("uname -n"));
  EXPECT_EQ(hex(192, 5), from_hex("68636131 00"));

  const uint64_t totals_id = peek(reply, kData + 8, 8);
  daemon.restart(SIGKILL);
  EXPECT_EQ(peek(status(), kData + 8, 8), totals_id);
  daemon.stop(SIGKILL);
  fs::remove_all(daemon.state_dir());
  daemon.start();
  EXPECT_NE(peek(status(), kData + 8, 8), totals_id);

  EXPECT_NE(run_stock("perfquery -C hca0 -t 100 {}", lid_of("hca1/2")).status, 0)
      << "that port has no source";
  EXPECT_EQ(Endpoint().ask(request(kGet, kPmadPortStatus), daemon.way("hca1/2"))[kData + 3], 1);
}

TEST_F(Totals, AFullPortXmitWaitClearsNothing) {
  wire("hca2/1", "port_xmit_wait", UINT32_MAX);
  wire("hca2/1", "symbol_error", 9);
  const Daemon daemon({.config = "clear_saturated = true\nsample_period_ms = 50\n", .flags = "--port hca2"});
  await_samples_over(1500ms, daemon, {"hca2/1"});
  EXPECT_EQ(daemon.status("hca2/1")["saturated"], Json::array({"PortXmitWait"}));
  EXPECT_EQ(hardware("hca2/1", "symbol_error"), 9);
  EXPECT_THAT(daemon.log(), Not(HasSubstr("saturated")));
}

TEST_F(Totals, DriverCountersAreExportedOnInfinibandAndOutlastAWrap) {
  const TempDir folder;
  wire("hca2/1", "out_of_buffer", UINT32_MAX - 4);
  Daemon daemon({.config = fmt::format("metrics_file = \"{}\"\nsample_period_ms = 100\n", folder / "m"),
                 .flags = "--port hca2"});
  const auto is_exported = [&](uint64_t total) {
    return occurrences(read_text(folder / "m"),
                       fmt::format("pmad_hw_total{{device=\"hca2\",port=\"1\",name=\"out_of_buffer\"}} {}\n",
                                   total)) == 1;
  };
  ASSERT_TRUE(eventually([&] { return is_exported(UINT32_MAX - 4); }));
  wire("hca2/1", "out_of_buffer", 3);
  EXPECT_TRUE(eventually([&] { return is_exported(uint64_t{UINT32_MAX} + 4); }));
  daemon.restart(SIGKILL);
  EXPECT_TRUE(is_exported(uint64_t{UINT32_MAX} + 4));
}

TEST_F(Totals, ComeFromTheDriversOwnCountersWhereTheStandardOnesAllFail) {
  const CounterTree tree;
  tree.write("hca1/1", "symbol_error", "N/A (no PMA)\n");
  for (const char* file : {"tx_pkts", "rx_pkts", "active_qps"})
    tree.set("hca1/1", fmt::format("../hw_counters/{}", file), 8);
  const TempDir folder;
  const Daemon daemon({.config = tree.config() + fmt::format("metrics_file = \"{}\"\n", folder / "m"),
                       .flags = "--port hca1/1"});
  EXPECT_EQ(perfquery("-x", "hca1/1")["PortXmitPkts"], 8);
  EXPECT_THAT(read_text(folder / "m"),
              HasSubstr("pmad_hw_value{device=\"hca1\",port=\"1\",name=\"active_qps\"} 8\n"));
  EXPECT_EQ(occurrences(read_text(folder / "m"), "active_qps"), 1);
}

TEST_F(Totals, RefusedCountersAreLeftAloneUntilAReload) {
  wire("hca1", "restricted", 1);
  const std::string config = "sample_period_ms = 50\n";
  const uint64_t before = seen("hca1/1", "pma_refusals");
  const Daemon daemon({.config = config, .flags = "--port hca1/1"});
  ASSERT_GE(daemon.times_logged("left alone until a reload"), 1);  // its sibling is watched too
  await_samples_over(1500ms, daemon, {"hca1/1"});
  EXPECT_EQ(seen("hca1/1", "pma_refusals") - before, 2 * 13);
  EXPECT_EQ(daemon.times_logged("hca1/1: cannot read"), 1);
  EXPECT_THAT(daemon.status()["absent"], Contains("SymbolErrorCounter"));

  wire("hca1", "restricted", 0);
  wire("hca1/1", "symbol_error", 5);
  daemon.reload(config);
  EXPECT_TRUE(reaches(daemon, "hca1/1", 5));
}

}  // namespace
}  // namespace lab
