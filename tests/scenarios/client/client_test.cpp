// pmactl query, reset, watch and bench against pmad and the driver.
#include "harness/test_agent.hpp"
#include "harness/whole_numbers.hpp"
#include "scenarios/scenario.hpp"

namespace lab {
namespace {

using Client = Scenario;

// Who answered, and the SymbolErrorCounter that it gave.
std::string query(std::string_view arguments) {
  const Json result = pmactl_json("query", arguments);
  return fmt::format("{} {}", result["agent"].get<std::string>(),
                     result["counters"]["SymbolErrorCounter"].get<uint64_t>());
}

std::string lid(std::string_view port) { return std::to_string(lid_of(port)); }

TEST_F(Client, FindsItsTargetInEveryFormAndByBothTransports) {
  wire("hca1/1", "symbol_error", 11);
  wire("hca1/2", "symbol_error", 12);
  const Daemon daemon;
  EXPECT_EQ(query(lid("hca1/1")), "pmad 11");
  EXPECT_EQ(query(lid("hca1/1") + " 2"), "pmad 12");
  EXPECT_EQ(query("-G 0x0200000000010202"), "pmad 12");
  EXPECT_EQ(query("fe80::200:0:1:201"), "pmad 11");

  const Json through_umad = Json::parse(
      must("{} pmactl query --json -C hca0 --pkey 0x456 --sl 3 {}", kWithoutNetRaw, lid("hca1/1")));
  EXPECT_EQ(through_umad["transport"], "umad");
  EXPECT_EQ(through_umad["qp"], daemon.qp("hca1/1", 0x0456));
  EXPECT_EQ(pmactl_json("query", lid("hca1/1"))["transport"], "ud");

  const TempDir folder;
  write_text(folder / "names", "\xef\xbb\xbf# rack 4\r\n0x0200000000010200 \"login one\"\r\n");
  EXPECT_THAT(must("pmactl query -C hca0 --node-name-map {} {}", folder / "names", lid("hca1/1")),
              HasSubstr("(login one)"));
  EXPECT_THAT(run("pmactl query -C hca0 {} 3", lid("hca1/1")), FailsWith(1, "no such port"));
  EXPECT_THAT(run("pmactl query -C hca0 -t 100 999"), FailsWith(1, "no answer from LID 999"));
}

TEST_F(Client, PrefersPmadWhereTheDriverAnswersAndLeavesTheDriverAlone) {
  wire("hca2/1", "symbol_error", 21);
  wire("sw0/3", "symbol_error", 33);
  EXPECT_EQ(query(lid("hca2/1")), "other 21");
  EXPECT_EQ(query(lid("sw0/0") + " 3"), "other 33");
  EXPECT_THAT(run("pmactl query -C hca0 --agent pmad {}", lid("hca2/1")), FailsWith(1, "no pmad answers"));

  const Daemon daemon({.flags = "--port hca2"});
  const uint64_t before = seen("hca2/1", "ud_rx");
  EXPECT_EQ(query(lid("hca2/1")), "pmad 21");
  EXPECT_GT(seen("hca2/1", "ud_rx"), before);
  must("pmactl reset -C hca0 {}", lid("hca2/1"));
  EXPECT_EQ(query(lid("hca2/1")), "pmad 0");
  EXPECT_EQ(symbol_errors(Endpoint().ask(request(kGet, kPortCounters), daemon.way("hca2/1"))), 0);
  EXPECT_EQ(query("--agent standard " + lid("hca2/1")), "other 21");
  EXPECT_EQ(perfquery("", "hca2/1")["SymbolErrorCounter"], 21);
}

TEST_F(Client, ReadsRoceOverIpv4AndIpv6) {
  const Roce roce;
  const CounterTree tree;
  tree.fill("rxe0/1", 6);
  const Daemon daemon({.config = tree.config(), .flags = "--port rxe0"});
  EXPECT_EQ(query("-C rxe0 192.0.2.1"), "pmad 6");
  EXPECT_EQ(query("-C rxe0 fd00::1"), "pmad 6");
  EXPECT_EQ(query("-C rxe0 --transport umad fd00::1"), "pmad 6");
  EXPECT_THAT(run("pmactl query --transport umad 192.0.2.1"), FailsWith(1, "over IPv4"));
}

TEST_F(Client, WatchRidesThroughARestart) {
  Daemon daemon;
  Process watch(fmt::format("pmactl watch -C hca0 -i 0.2 -t 200 {}", lid("hca1/1")));
  ASSERT_TRUE(eventually([&] { return occurrences(watch.out(), "pkt/s") >= 2; }));
  daemon.stop(SIGKILL);
  ASSERT_TRUE(eventually([&] { return !watch.err().empty(); }));
  wire("hca1/1", "symbol_error", 4);
  daemon.start();
  EXPECT_TRUE(eventually([&] { return whole_occurrences(watch.out(), "SymbolErrorCounter +4") == 1; }))
      << watch.out() << watch.err();
  EXPECT_TRUE(watch.running());
}

TEST_F(Client, WatchHighlightsErrorsOnATerminal) {
  const Process watch(fmt::format("script -qfec 'pmactl watch -C hca0 -i 0.1 {}' /dev/null", lid("hca2/1")));
  ASSERT_TRUE(eventually([&] { return occurrences(watch.out(), "pkt/s") > 0; }));
  wire("hca2/1", "link_downed", 2);
  EXPECT_TRUE(eventually([&] {
    return whole_occurrences(watch.out(), "\x1b[1;31mLinkDownedCounter +2") == 1;
  })) << watch.out();
}

TEST_F(Client, BenchCountsWhatTheWireLoses) {
  const Daemon daemon;
  // The daemon's probes of itself would count among every tenth packet.
  for (const char* port : {"hca1/1", "hca1/2"}) daemon.probed(port);
  wire("hca1", "drop_every", 10);
  const Json result =
      pmactl_json("bench", fmt::format("-w 16 -c 200 -t 400 --qp {} {}", daemon.qp(), lid("hca1/1")));
  EXPECT_EQ(result["sent"], 200);
  EXPECT_EQ(result["lost"], 20);
  EXPECT_GT(result["p50_us"], 0);
  EXPECT_LE(result["p50_us"], result["p999_us"]);
}

TEST_F(Client, BenchNeedsNoMoreMemoryForALongerRun) {
  const Daemon daemon;
  const Process bench(fmt::format("pmactl bench -C hca0 -w 64 -d 600 {}", lid("hca1/1")));
  const auto memory_after = [&](uint64_t requests) {
    const uint64_t goal = seen("hca1/1", "ud_rx") + requests;
    EXPECT_TRUE(eventually([&] { return seen("hca1/1", "ud_rx") >= goal; }, 120s));
    return usage_of(bench.pid()).anonymous_kib;
  };
  const uint64_t early = memory_after(10'000);
  EXPECT_LT(memory_after(100'000), early + 400) << "their latencies would take 780 KiB";
}

TEST_F(Client, ResetsErrorsAloneOnBothAgents) {
  wire("hca2/1", "symbol_error", 21);
  wire("hca2/1", "port_xmit_data", 1'000'000);
  const Daemon daemon({.flags = "--port hca2"});
  must("pmactl reset -C hca0 --clear-errors --agent both hca2");
  for (const std::string agent : {"pmad", "standard"}) {
    const Json counters = pmactl_json("query", "hca2 --agent " + agent)["counters"];
    EXPECT_EQ(counters["SymbolErrorCounter"], 0) << agent;
    EXPECT_GE(counters["PortXmitData"], 1'000'000) << agent;
  }
}

TEST_F(Client, ResetsAllPortsOfASwitch) {
  for (const char* port : {"sw0/0", "sw0/3", "sw0/36"}) wire(port, "symbol_error", 9);
  EXPECT_THAT(must("pmactl reset -C hca0 sw0 all"), HasSubstr("all 36 ports"));
  for (const char* port : {"0", "3", "36"}) EXPECT_EQ(perfquery("", "sw0/0", port)["SymbolErrorCounter"], 0);
  EXPECT_THAT(run("pmactl reset -C hca0 hca2 all"), FailsWith(1, "is no switch"));
  EXPECT_THAT(run("pmactl reset -C hca0 hca9"), FailsWith(1, "is not the name, the LID or the GUID"));
}

TEST_F(Client, ReadsTheLocalPortEvenWhileItIsDown) {
  wire("hca2/1", "symbol_error", 21);
  EXPECT_EQ(Json::parse(must("pmactl -C hca2/1 query --json"))["lid"], lid_of("hca2/1"));
  const Process watch("pmactl watch -C hca2 -i 0.1");
  ASSERT_TRUE(eventually([&] { return occurrences(watch.out(), "pkt/s") > 0; }));
  wire("hca2/1", "link", 0);
  const Result down = run("pmactl query -C hca2");
  EXPECT_TRUE(eventually([&] { return whole_occurrences(watch.out(), "LinkDownedCounter +1") == 1; }))
      << watch.out();
  wire("hca2/1", "link", 1);
  stop_subnet();
  EXPECT_THAT(down.out, testing::ContainsRegex("hca2/1, which is down.*SymbolErrorCounter +21\n"));
}

TEST_F(Client, ShowsWhatOnlyPmadKnowsOfItsCounters) {
  const CounterTree tree;
  tree.fill("hca1/1", 6);
  fs::remove(tree.path("hca1/1", "link_downed"));
  tree.set("hca1/1", "symbol_error", 65535);
  const Daemon daemon({.config = tree.config()});
  const Json result = pmactl_json("reset", lid("hca1/1"));
  EXPECT_EQ(result["counters"]["SymbolErrorCounter"], 0);
  EXPECT_EQ(result["saturated"], Json::array({"SymbolErrorCounter"}));
  EXPECT_THAT(result["absent"], Contains("LinkDownedCounter"));
  EXPECT_FALSE(result["counters"].contains("LinkDownedCounter"));
  EXPECT_EQ(result["device"], "hca1");
  EXPECT_EQ(result["host"].get<std::string>() + "\n", must("uname -n"));
  EXPECT_TRUE(result["age_ms"].is_number());
  EXPECT_THAT(run("pmactl query -C hca0 {}", lid("hca1/2")),
              FailsWith(1, "has no counters: its driver shows"));
}

TEST_F(Client, WatchShowsNoChangeWhereTotalsBeginAgain) {
  const CounterTree tree;
  tree.fill("hca1/1", 6);
  Daemon daemon({.config = tree.config()});
  must("pmactl reset -C hca0 {}", lid("hca1/1"));
  const Process watch(fmt::format("pmactl watch -C hca0 -i 0.1 -t 300 {}", lid("hca1/1")));
  ASSERT_TRUE(eventually([&] { return occurrences(watch.out(), "pkt/s") > 0; }));
  daemon.stop(SIGKILL);
  fs::remove_all(daemon.state_dir());
  daemon.start();
  EXPECT_TRUE(eventually(
      [&] { return testing::Value(watch.out(), testing::ContainsRegex("counting anew.*pkt/s")); }, 30s));
  EXPECT_THAT(watch.out(), Not(HasSubstr("+6")));
}

TEST_F(Client, MarksAFieldAtItsMaximumOnAnyAgent) {
  wire("hca2/1", "link_downed", 300);
  const Json result = pmactl_json("query", lid("hca2/1"));
  EXPECT_EQ(result["saturated"], Json::array({"LinkDownedCounter"}));
  EXPECT_EQ(result["absent"], Json::array({"QP1Dropped"}));
  EXPECT_TRUE(result["age_ms"].is_null());
}

TEST_F(Client, WatchCountsNothingForAGlitch) {
  std::vector<uint16_t> values{1001, 0, 1000};
  const Qp1Agent agent("hca1", 1, [&](const Packet& asked) {
    if (attribute_of(asked) != kPortCounters) return ordinary_pma(0)(asked);
    const uint16_t value = values.back();
    if (values.size() > 1) values.pop_back();
    return ordinary_pma(value)(asked);
  });
  const std::string table = must("pmactl watch -C hca0 -t 5000 -i 0.05 -c 3 {}", lid("hca1/1"));
  EXPECT_EQ(occurrences(table, "SymbolErrorCounter"), 1) << table;
  EXPECT_THAT(table, HasSubstr("SymbolErrorCounter +1\n"));
}

}  // namespace
}  // namespace lab
