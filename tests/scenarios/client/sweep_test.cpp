// pmactl sweep on the lab's subnet.
#include <infiniband/umad.h>

#include "harness/adapter.hpp"
#include "harness/fabric_counters.hpp"
#include "harness/whole_numbers.hpp"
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
  const FabricCounters before = parse_ibqueryerrors(must_stock("ibqueryerrors -C hca0 --counters"));
  let_sample_expire();
  const uint64_t discoveries = daemon.probed("hca1/1")["requests"]["discovery"];
  const FabricCounters swept = parse_sweep(must("pmactl sweep -C hca0 --json"));
  let_sample_expire();
  const FabricCounters after = parse_ibqueryerrors(must_stock("ibqueryerrors -C hca0 --counters"));
  EXPECT_THAT(disagreements(before, swept, after), testing::IsEmpty());
  EXPECT_EQ(swept.at({0x0200000000010200, 2}).at("PortMulticastRcvPkts"), 7'000'000'000);
  EXPECT_GT(seen("hca1/2", "ud_rx"), redirected);
  EXPECT_EQ(daemon.status()["requests"]["discovery"], discoveries);
}

TEST_F(Sweep, ListsTheWorstCableFirstAndKeepsNamesAsText) {
  const Daemon daemon;
  wire("hca2/1", "symbol_error", 500);
  wire("sw0/2", "port_rcv_errors", 900);
  const std::string description = "/sys/class/infiniband/hca2/node_desc";
  must(R"(printf 'a"b\\\033[31m\377' >{})", description);
  const std::string table = must("pmactl sweep -C hca0");
  const std::string json = must("pmactl sweep -C hca0 --json");
  const TempDir folder;
  must("pmactl sweep -C hca0 --prometheus >{}", folder / "metrics");
  must("printf hca2 >{}", description);

  EXPECT_THAT(
      table,
      testing::ContainsRegex(
          "sw0 port 2 +hca1 port 1 +PortRcvErrors 900\n.*port 1 +sw0 port 4 +SymbolErrorCounter 500\n"));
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
  EXPECT_THAT(table, testing::ContainsRegex("\\(busiest\\) .* [0-9.]+ [kM]b/s, load"));
}

TEST_F(Sweep, FollowsHostsThatSwapLids) {
  wire("hca1", "driver_pma", 1);
  wire("hca2/1", "symbol_error", 500);
  const TempDir folder;
  must("ibnetdiscover -C hca0 --cache {}", folder / "cache");
  Process rounds("pmactl sweep -C hca0 -i 0.2");
  const auto await_rounds = [&](size_t more) {
    const size_t goal = occurrences(rounds.out(), "ports read") + more;
    ASSERT_TRUE(eventually([&] { return occurrences(rounds.out(), "ports read") >= goal; }, 30s));
  };
  const auto swap = [] {
    const uint16_t first = lid_of("hca1/1");
    wire("hca1/1", "lid", lid_of("hca2/1"));
    wire("hca2/1", "lid", first);
  };
  await_rounds(1);
  swap();
  await_rounds(2);
  const std::string cached = must("pmactl sweep -C hca0 --load-cache {}", folder / "cache");
  swap();
  EXPECT_THAT(cached, testing::ContainsRegex("errors +hca2 port 1 +sw0 port 4 +SymbolErrorCounter 500\n"));
  EXPECT_THAT(rounds.out() + cached, Not(testing::ContainsRegex("errors +hca1|SymbolErrorCounter \\+")));
}

TEST_F(Sweep, NeedsTheMKeyAndNamesWhatItCannotSee) {
  wire("hca1", "driver_pma", 1);
  subnet().signal(SIGSTOP);
  wire("hca2", "m_key", 0x77);
  const Result without = run("pmactl -C hca0/1 -t 500 sweep --json");
  const Result with = run("pmactl sweep -C hca0 -y 0x77 --skip-sl");
  const TempDir folder;
  write_text(folder / "conf", "m_key = 0x77 # set by the subnet manager\n");
  const Result by_file = run("pmactl sweep -C hca0 -z {}", folder / "conf");
  wire("hca2", "m_key", 0);
  subnet().signal(SIGCONT);
  EXPECT_THAT(without, FailsWith(3, "unexplored: sw0 (0x0200000000010000) port 4"));
  EXPECT_EQ(Json::parse(without.out)["complete"], false);
  EXPECT_EQ(with.status, 0) << with.err;
  EXPECT_EQ(by_file.status, 0) << "and the subnet administrator is silent: " << by_file.err;
}

TEST_F(Sweep, DiscoversFromTheSmiDeviceOfAMultiPlaneHost) {
  const Adapter smi("hca2", {"smi_only 1", "/1 port_guid 0x0200000000010201"});
  const Adapter parent("hca1", {"no_qp0 1"});
  wire("sw0/1", "symbol_error", 3);
  for (const char* device : {"hca1/1", "hca2"}) {
    EXPECT_THAT(run("pmactl sweep -C {} -t 500", device).out, has_whole("SymbolErrorCounter 3"));
  }
}

TEST_F(Sweep, DiscoversFromAPlaneThatIsUp) {
  const Adapter smi("hca1",
                    {"smi_only 1", "/1 port_guid 0x0200000000010301", "/2 port_guid 0x0200000000010301"});
  const Adapter parent("hca2", {"no_qp0 1"});
  wire("hca1/1", "link", 0);
  const Result result = run("pmactl sweep -C hca2 -t 500 --all");
  wire("hca1/1", "link", 1);
  stop_subnet();
  EXPECT_THAT(result.out, HasSubstr("hca0 port 1")) << result.err;
}

// Of the first PerfMgt request that the sweep sends to hca1/2. That port's path is past the first segment of
// the subnet administrator's answer.
int sl_of_sweep(std::string_view flags) {
  const int fd = umad_open_port("hca1", 2);
  umad_reg_attr wanted{.mgmt_class = 0x04, .mgmt_class_version = 1, .method_mask = {1U << kGet, 0}};
  uint32_t agent = 0;
  EXPECT_EQ(umad_register2(fd, &wanted, &agent), 0);
  const Process sweep(fmt::format("pmactl sweep -C hca0 -t 5000 {}", flags));
  Packet message(umad_size() + 256);
  int length = 256;
  const int sl =
      umad_recv(fd, message.data(), &length, 30'000) < 0 ? -1 : umad_get_mad_addr(message.data())->sl;
  umad_close_port(fd);
  return sl;
}

TEST_F(Sweep, SendsOnTheSlThatTheSubnetAdministratorGives) {
  const TempDir folder;
  write_text(folder / "policy",
             "qos-ulps\n  default : 0\n  any, target-port-guid 0x0200000000010202 : 3\nend-qos-ulps\n");
  replace_subnet({.config = fmt::format("qos TRUE\nqos_policy_file {}\n", folder / "policy")});
  EXPECT_EQ(sl_of_sweep(""), 3);
  EXPECT_EQ(sl_of_sweep("--transport umad"), 3);
  EXPECT_EQ(sl_of_sweep("--skip-sl"), 0);
  EXPECT_EQ(sl_of_sweep("--sl 5"), 5);
}

TEST_F(Sweep, ClearsErrorsAfterPrintingThemAndKeepsTheTraffic) {
  wire("hca1", "driver_pma", 1);
  wire("sw0/9", "port_rcv_errors", 4);
  wire("sw0/9", "looping_errors", 4);
  wire("hca2/1", "symbol_error", 500);
  wire("hca2/1", "port_xmit_data", 1'000'000);
  EXPECT_THAT(run("pmactl sweep -C hca0 --clear-errors --output /nonexistent/report"),
              FailsWith(1, "cannot write"));
  const Result first = run("pmactl sweep -C hca0 --check --clear-errors");
  EXPECT_EQ(first.status, 4);
  EXPECT_THAT(first.out, has_whole("SymbolErrorCounter 500"));
  EXPECT_EQ(must("pmactl sweep -C hca0 --check"), "41 of 41 ports read: no fault\n");
  EXPECT_EQ(perfquery("-E", "sw0/0", "9")["PortLoopingErrors"], 0);
  EXPECT_GE(hardware("hca2/1", "port_xmit_data"), 1'000'000);
}

TEST_F(Sweep, UsesTheSitesNameMapAndOnlyWarnsOfAFaultInIt) {
  wire("hca1", "driver_pma", 1);
  const std::string map = "/etc/rdma/ib-node-name-map";
  write_text(map, "0x0200000000010100\r0x0200000000010300 \"gpu-7\"\r");
  const Result named = run("pmactl sweep -C hca0 --all");
  const Result by_name = run("pmactl query -C hca0 gpu-7");
  write_text(map, "rack 4\n");
  const Result faulty = run("pmactl sweep -C hca0");
  fs::remove(map);
  EXPECT_THAT(named.out, testing::ContainsRegex("ok +sw0 port 4 +gpu-7 port 1 +4X QDR"));
  EXPECT_THAT(by_name.out, HasSubstr(fmt::format("LID {} (gpu-7)", lid_of("hca2/1"))));
  EXPECT_THAT(faulty, FailsWith(0, "ib-node-name-map:1"));
}

}  // namespace
}  // namespace lab
