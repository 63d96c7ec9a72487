// What pmactl says of links and of detail counters, beside iblinkinfo and perfquery.
#include "harness/whole_numbers.hpp"
#include "scenarios/scenario.hpp"

namespace lab {
namespace {

class Links : public Scenario {
 protected:
  void SetUp() override {
    Scenario::SetUp();
    wire("hca1", "driver_pma", 1);
  }

  static Json swept(std::string_view node, int number, std::string_view flags = "") {
    const Json sweep = pmactl_json("sweep", flags);
    for (const Json& port : sweep["ports"]) {
      if (port["node"] == node && port["port"] == number) return port;
    }
    return {};
  }

  static void expect_details_as_perfquery(const Json& details) {
    Counters stock;
    for (const char* flag : {"-E", "-D", "-T"}) stock.merge(perfquery(flag, "hca2/1", "1"));
    stock.erase("PortSelect");
    stock.erase("CounterSelect");
    EXPECT_EQ(details, Json(stock));
  }
};

TEST_F(Links, HaveEverySpeedAndWidth) {
  wire("sw0", "device_id", 0xcb20);
  const std::vector<std::tuple<int, int, std::string, std::string, double>> cases{
      {1, 1, "1X", "SDR", 2.5},   {2, 4, "8X", "DDR", 40},    {4, 8, "12X", "QDR", 120},
      {8, 2, "4X", "FDR10", 40},  {16, 2, "4X", "FDR", 56},   {32, 2, "4X", "EDR", 100},
      {64, 16, "2X", "HDR", 100}, {128, 2, "4X", "NDR", 400}, {256, 2, "4X", "XDR", 800}};
  for (const auto& [speed, width, width_name, speed_name, gbps] : cases) {
    wire("hca2/1", "speed", speed);
    wire("hca2/1", "width", width);
    EXPECT_EQ(swept("sw0", 4)["link"],
              Json({{"state", "active"}, {"width", width_name}, {"speed", speed_name}, {"gbps", gbps}}));
  }
  const Json empty = swept("sw0", 9);
  EXPECT_EQ(empty["link"]["state"], "down");
  EXPECT_EQ(empty["counters"]["SymbolErrorCounter"], 0);
}

TEST_F(Links, LostLanesAreAFaultAndSoIsARateBelowThatOfLikeLinks) {
  wire("hca2/1", "width", 1);
  const Result degraded = run("pmactl sweep -C hca0 --check");
  EXPECT_EQ(degraded.status, 4);
  EXPECT_THAT(degraded.out,
              testing::ContainsRegex(
                  "degraded +sw0 port 4 +hca2 port 1\\s+runs at 10 Gb/s \\(1X QDR\\),\\s+could be 40\n"));
  EXPECT_THAT(must("iblinkinfo -C hca0"), HasSubstr("Could be 4X"));
  wire("hca2/1", "width_enabled", 1);
  EXPECT_THAT(run("pmactl sweep -C hca0").out,
              testing::ContainsRegex("degraded .*\\(1X QDR\\),\\s+like links are 40\n"));
}

TEST_F(Links, DetailsAgreeWithPerfqueryInBothLayouts) {
  uint64_t value = 0;
  for (const char* counter :
       {"local_physical_errors", "malformed_packet_errors", "looping_errors", "sw_hoq_lifetime_discards",
        "sync_header_errors", "error_detection_lane11", "fec_correctable_blocks_lane1",
        "fec_uncorrectable_blocks_lane2", "fec_correctable_symbols_lane3", "fec_correctable_blocks",
        "fec_uncorrectable_blocks"}) {
    wire("hca2/1", counter, ++value);
  }
  wire("hca2/1", "port_rcv_errors", 900);
  wire("hca2/1", "port_xmit_discards", 4);
  wire("hca2/1", "speed", 32);
  for (const auto& [mode, blocks] : {std::pair(1, "8"), {2, "11"}}) {
    wire("hca2/1", "fec", mode);
    expect_details_as_perfquery(swept("hca2", 1)["details"]);
    expect_details_as_perfquery(pmactl_json("query", "hca2")["details"]);
    const std::string table = must("pmactl sweep -C hca0");
    EXPECT_THAT(table, HasSubstr(fmt::format(" {} uncorrectable FEC blocks", blocks)));
    EXPECT_THAT(table, has_whole("PortLoopingErrors 3"));
  }
  wire("hca2/1", "port_rcv_errors", 0);
  wire("hca2/1", "fec_uncorrectable_blocks", 500);
  EXPECT_EQ(run("pmactl sweep -C hca0 --check").status, 4);
  EXPECT_EQ(run("pmactl sweep -C hca0 --check --no-fec").status, 0);
}

TEST_F(Links, LowLatencyRsFecHasTheRsLayout) {
  wire("hca2/1", "fec", 3);
  wire("hca2/1", "fec_uncorrectable_blocks", 500);
  EXPECT_EQ(swept("hca2", 1)["details"]["PortFECUncorrectableBlockCtr"], 500);
  EXPECT_EQ(pmactl_json("query", "hca2")["details"]["PortFECUncorrectableBlockCtr"], 500);
}

TEST_F(Links, AnAgentThatRefusesIgnoresOrMisreadsDetailsSpoilsNothing) {
  wire("hca2/1", "fec", 2);
  wire("hca2/1", "symbol_error", 7);
  wire("hca2/1", "port_xmit_discards", 9);
  for (const int manner : {1, 2, 3}) {
    wire("hca2", "optional_attributes", manner);
    const Json port = swept("hca2", 1);
    EXPECT_EQ(port["counters"]["SymbolErrorCounter"], 7);
    EXPECT_FALSE(port.contains("details")) << port;
  }
}

TEST_F(Links, ADeadLinkAndAFailedReadDifferInTheMetrics) {
  const TempDir folder;
  must("ibnetdiscover -C hca0 --cache {}", folder / "cache");
  wire("hca1/2", "link", 0);
  wire("hca2", "drop_every", 1);
  const Result result = run("pmactl sweep -C hca0 -t 500 --prometheus --load-cache {} --output {}",
                            folder / "cache", folder / "fabric.prom");
  wire("hca1/2", "link", 1);
  stop_subnet();
  EXPECT_THAT(result, FailsWith(3, "port 2: its link is down"));
  EXPECT_EQ(result.out, "");
  const std::string metrics = read_text(folder / "fabric.prom");
  for (const char* line : {R"(port_up{guid="0x0200000000010202",port="2",subnet="hca0/1"} 0)",
                           R"(port_link_state{guid="0x0200000000010202",port="2",subnet="hca0/1"} 1)",
                           R"(port_up{guid="0x0200000000010301",port="1",subnet="hca0/1"} 0)",
                           R"(port_link_state{guid="0x0200000000010301",port="1",subnet="hca0/1"} 4)",
                           R"(peer_node="hca1",kind="down",scope="host",subnet="hca0/1"} 1)"}) {
    EXPECT_THAT(metrics, HasSubstr(line));
  }
  must("promtool check metrics <{}", folder / "fabric.prom");
}

}  // namespace
}  // namespace lab
