// pmactl sweep on the lab's subnet.
#include "harness/fabric_counters.hpp"
#include "scenarios/scenario.hpp"

namespace lab {
namespace {

using Sweep = Scenario;

TEST_F(Sweep, AgreesWithIbqueryerrors) {
  wire("hca1/2", "multicast_rcv_packets", 7'000'000'000);
  wire("hca2/1", "multicast_rcv_packets", 21);
  wire("sw0/3", "multicast_xmit_packets", 33);
  const Daemon daemon;
  const uint64_t redirected = seen("hca1/2", "ud_rx");
  const FabricCounters before = parse_ibqueryerrors(must("ibqueryerrors -C hca0 --counters"));
  let_sample_expire();
  const uint64_t discoveries = daemon.probed("hca1/1")["requests"]["discovery"];
  const FabricCounters swept = parse_sweep(must("pmactl sweep -C hca0 --json"));
  let_sample_expire();
  const FabricCounters after = parse_ibqueryerrors(must("ibqueryerrors -C hca0 --counters"));
  EXPECT_THAT(disagreements(before, swept, after), testing::IsEmpty());
  EXPECT_EQ(swept.at({0x0200000000010200, 2}).at("PortMulticastRcvPkts"), 7'000'000'000);
  EXPECT_GT(seen("hca1/2", "ud_rx"), redirected);
  EXPECT_EQ(daemon.status()["requests"]["discovery"], discoveries);
}

TEST_F(Sweep, ListsTheWorstCableFirstAndKeepsNamesAsText) {
  const Daemon daemon;
  wire("hca2/1", "symbol_error", 5);
  wire("sw0/2", "port_rcv_errors", 900);
  const std::string description = "/sys/class/infiniband/hca2/node_desc";
  must(R"(printf 'a"b\\\033[31m\377' >{})", description);
  const std::string table = must("pmactl sweep -C hca0");
  const std::string json = must("pmactl sweep -C hca0 --json");
  const TempDir folder;
  must("pmactl sweep -C hca0 --prometheus >{}", folder / "metrics");
  must("printf hca2 >{}", description);

  EXPECT_THAT(
      table, testing::ContainsRegex(
                 "sw0 port 2 +hca1 port 1 +PortRcvErrors 900\n.*port 1 +sw0 port 4 +SymbolErrorCounter 5\n"));
  EXPECT_THAT(table, HasSubstr(R"(a"b\\x1b[31m\xff)"));
  EXPECT_THAT(Json::parse(json).dump(), HasSubstr(R"(a\"b\\\u001b[31m)"));
  EXPECT_THAT(table + json + read_text(folder / "metrics"), Not(HasSubstr("\x1b")));
  must("promtool check metrics <{}", folder / "metrics");
}

TEST_F(Sweep, DeadNodesCostOneTimeoutAndAreNamed) {
  const Daemon daemon;
  const TempDir folder;
  must("ibnetdiscover -C hca0 --cache {}", folder / "cache");
  wire("hca2", "drop_every", 1);
  wire("sw0", "drop_every", 1);
  const Result result = run("pmactl sweep -C hca0 --json -t 700 --load-cache {}", folder / "cache");
  EXPECT_THAT(result, FailsWith(3, "missing: hca2"));
  const Json sweep = Json::parse(result.out);
  EXPECT_EQ(sweep["ports"].size(), 3);
  EXPECT_EQ(sweep["missing"].size(), 38);
  EXPECT_LT(sweep["seconds"], 1.4);
}

TEST_F(Sweep, ATerminalGetsAProgressLine) {
  const Daemon daemon;
  EXPECT_THAT(must("script -qec 'pmactl sweep -C hca0' /dev/null"),
              HasSubstr("\r\x1b[Kread 41 of 41 ports\r\x1b[K"));
  EXPECT_EQ(run("pmactl sweep -C hca0").err, "");
}

TEST_F(Sweep, RepeatsWithRates) {
  const Daemon daemon;
  const Load load("hca1/1");
  const std::string table = must("pmactl sweep -C hca0 --interval 0.5 --count 2");
  EXPECT_THAT(table, testing::ContainsRegex("hca1 port 1 +sw0 port 2 +[0-9.]+ [kM]b/s"));
}

}  // namespace
}  // namespace lab
