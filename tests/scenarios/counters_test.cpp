// Values, clears, totals and their sources.
#include "scenarios/scenario.hpp"

namespace lab {
namespace {

using Counting = Scenario;

uint64_t narrow_maximum(const CounterName& counter) { return (uint64_t{1} << counter.bits) - 1; }

// The test's own packets add to these.
bool counts_traffic(const CounterName& counter) {
  return counter.bits != 4 && occurrences(counter.file, "_data") + occurrences(counter.file, "_packets") > 0;
}

TEST_F(Counting, EveryHardwareCounterIsReadBack) {
  // The two 4-bit counters are the tenth and the eleventh.
  const auto value_at = [](size_t index) {
    return counts_traffic(kCounterNames[index]) ? (index + 1) * 1000 : index + 1;
  };
  stop_subnet();  // or its packets would be counted
  for (size_t index = 0; index < kCounterNames.size(); ++index)
    wire("hca1/2", kCounterNames[index].file, value_at(index));
  const Daemon daemon({.flags = "--port hca1/1"});
  // Through its sibling, so that no packet crosses the port.
  const Counters narrow = perfquery("", "hca1/1", "2");
  const Counters wide = perfquery("-x", "hca1/1", "2");
  for (size_t index = 0; index < kCounterNames.size(); ++index) {
    const CounterName& counter = kCounterNames[index];
    // The kernel's own query to the subnet manager may cross the port all the same.
    const uint64_t most = counts_traffic(counter) ? hardware("hca1/2", counter.file) : value_at(index);
    const auto is_its_value = testing::AllOf(testing::Ge(value_at(index)), testing::Le(most));
    EXPECT_THAT(wide.at(counter.name), is_its_value) << counter.name;
    if (counter.bits != 0) {
      EXPECT_THAT(narrow.at(counter.name), is_its_value) << counter.name;
    }
  }
}

TEST_F(Counting, NarrowFieldsSaturateAroundTheirMaximum) {
  const CounterTree tree;
  tree.fill("hca1/1", 0);
  const Daemon daemon({.config = tree.config(), .flags = "--port hca1/1"});
  for (const uint64_t step : {0, 1, 2}) {
    const auto value_of = [&](const CounterName& counter) {
      return (counter.bits != 0 ? narrow_maximum(counter) : UINT64_MAX - 1) - 1 + step;
    };
    for (const CounterName& counter : kCounterNames) tree.set("hca1/1", counter.file, value_of(counter));
    await_new_sample("hca1/1");
    const Counters narrow = perfquery("", "hca1/1");
    const Counters wide = perfquery("-x", "hca1/1");
    for (const CounterName& counter : kCounterNames) {
      EXPECT_EQ(wide.at(counter.name), value_of(counter)) << counter.name;
      if (counter.bits == 0) continue;
      EXPECT_EQ(narrow.at(counter.name), std::min(value_of(counter), narrow_maximum(counter)))
          << counter.name;
    }
  }
}

class SelectBits : public Scenario {
 protected:
  // Every counter of both attributes shows 1 or more, until this clears some. Returns those that show 0.
  std::vector<std::string> cleared_by(uint16_t attribute, uint32_t select, uint32_t select2) {
    tree_.fill("hca1/1", ++value_);
    EXPECT_TRUE(eventually([&] {
      const auto totals = daemon_->status()["totals"].get<Counters>();
      return std::ranges::all_of(totals, [&](const auto& total) { return total.second == value_; });
    }));
    EXPECT_EQ(status_of(client_.ask(clear_request(attribute, static_cast<uint16_t>(select), select2), way_)),
              0);
    const Counters narrow = perfquery("", "hca1/1");
    const Counters wide = perfquery("-x", "hca1/1");
    std::vector<std::string> zeros;
    for (const CounterName& counter : kCounterNames) {
      if (counter.bits != 0 && narrow.at(counter.name) == 0) zeros.emplace_back(counter.name);
      if (wide.at(counter.name) == 0) zeros.push_back(fmt::format("-x {}", counter.name));
    }
    return zeros;
  }

  void SetUp() override {
    Scenario::SetUp();
    tree_.fill("hca1/1", 0);
    daemon_ = std::make_unique<Daemon>(
        DaemonOptions{.config = tree_.config() + "sample_period_ms = 50\n", .flags = "--port hca1/1"});
    way_ = daemon_->way();
  }

 private:
  CounterTree tree_;
  uint64_t value_ = 0;
  std::unique_ptr<Daemon> daemon_;
  Endpoint client_;
  Way way_;
};

TEST_F(SelectBits, OfPortCountersClearTheirOwnCounterOnly) {
  for (uint32_t bit = 0; bit < 17; ++bit) {
    EXPECT_THAT(cleared_by(kPortCounters, 1U << bit, (1U << bit) >> 16),
                testing::ElementsAre(kCounterNames[bit].name));
  }
}

TEST_F(SelectBits, OfPortCountersExtendedClearTheirOwnCounterOnly) {
  const auto only = [](size_t index) {
    return testing::ElementsAre(fmt::format("-x {}", kCounterNames[index].name));
  };
  for (uint32_t bit = 0; bit < 8; ++bit)
    EXPECT_THAT(cleared_by(kPortCountersExt, 1U << bit, 0), only(bit < 4 ? 12 + bit : 13 + bit));
  for (uint32_t bit = 0; bit < 13; ++bit)
    EXPECT_THAT(cleared_by(kPortCountersExt, 0, 1U << bit), only(bit < 12 ? bit : 16));
}

TEST_F(Counting, TotalsAndClearsSurviveKillAndResets) {
  wire("hca1/1", "symbol_error", 100);
  Daemon daemon;
  Endpoint client;
  const auto shown = [&](uint16_t attribute) {
    return symbol_errors(client.ask(request(kGet, attribute), daemon.way()));
  };
  wire("hca1/1", "symbol_error", 30);  // someone else's reset
  EXPECT_TRUE(eventually([&] { return shown(kPortCounters) == 130; }));
  EXPECT_EQ(symbol_errors(client.ask(clear_request(kPortCounters, 1, 0), daemon.way())), 0);

  daemon.stop(SIGKILL);
  wire("hca1/1", "symbol_error", 35);
  daemon.start();
  EXPECT_EQ(shown(kPortCounters), 5);
  EXPECT_EQ(shown(kPortCountersExt), 135);

  daemon.stop(SIGKILL);
  wire("hca1/1", "symbol_error", 2);
  daemon.start();
  EXPECT_TRUE(eventually([&] { return shown(kPortCounters) == 7; }));
  EXPECT_EQ(shown(kPortCountersExt), 137);
}

TEST_F(Counting, ADamagedStateFileIsSetAsideAndAFailedWriteIsReported) {
  wire("hca1/1", "symbol_error", 9);
  Daemon daemon;
  daemon.stop(SIGTERM);
  const fs::path file = daemon.state_dir() / "0200000000010201-1.state";
  const std::string damaged = read_text(file).substr(0, 200);
  write_text(file, damaged);
  daemon.start();
  EXPECT_EQ(daemon.times_logged("is damaged"), 1);
  EXPECT_EQ(read_text(file.string() + ".damaged"), damaged);

  fs::remove_all(daemon.state_dir());
  write_text(daemon.state_dir(), "a file in the way");
  EXPECT_EQ(perfquery("-r", "hca1/1")["SymbolErrorCounter"], 9);
  EXPECT_EQ(perfquery("", "hca1/1")["SymbolErrorCounter"], 0);
  EXPECT_THAT(daemon.pmactl("status").out, HasSubstr("not written"));
}

TEST_F(Counting, ASaturatedSourceIsReportedAndReadsZeroAfterASet) {
  wire("hca1/1", "symbol_error", 70000);
  const Daemon daemon;
  EXPECT_EQ(perfquery("-r", "hca1/1")["SymbolErrorCounter"], 65535);
  await_new_sample("hca1/1");
  EXPECT_EQ(perfquery("", "hca1/1")["SymbolErrorCounter"], 0);
  EXPECT_EQ(daemon.status()["saturated"], Json::array({"SymbolErrorCounter"}));
  EXPECT_EQ(daemon.times_logged("SymbolErrorCounter is saturated"), 1);
}

TEST_F(Counting, ClearSaturatedKeepsTheTotalsCounting) {
  const Daemon daemon(
      {.config = "clear_saturated = true\nsample_period_ms = 100\n", .flags = "--port hca1/1 --port hca2"});
  const auto total = [&](const char* counter) { return daemon.status("hca2/1")["totals"][counter]; };
  wire("hca2/1", "port_xmit_data", 12345);
  wire("hca2/1", "port_rcv_errors", 3);
  for (const char* port : {"hca1/1", "hca2/1"}) wire(port, "symbol_error", 60000);
  ASSERT_TRUE(eventually([] { return hardware("hca2/1", "symbol_error") == 0; }));
  EXPECT_EQ(daemon.times_logged("cleared the hardware's error counters"), 1);
  EXPECT_EQ(hardware("hca2/1", "port_rcv_errors"), 0);
  EXPECT_GE(hardware("hca2/1", "port_xmit_data"), 12345);

  wire("hca2/1", "symbol_error", 61000);
  EXPECT_TRUE(eventually([&] { return total("SymbolErrorCounter") == 121000; }));
  EXPECT_EQ(total("PortRcvErrors"), 3);
  await_samples_over(1s, daemon, {"hca1/1", "hca2/1"});
  EXPECT_EQ(hardware("hca2/1", "symbol_error"), 61000) << "at most once a minute";
  EXPECT_EQ(hardware("hca1/1", "symbol_error"), 60000) << "the driver does not answer there";
  EXPECT_EQ(daemon.status()["sets"], 0);
}

TEST_F(Counting, ABadFileAffectsItsOwnCounterAlone) {
  const CounterTree tree;
  tree.fill("hca1/1", 4);
  fs::remove(tree.path("hca1/1", "port_xmit_wait"));
  const Daemon daemon({.config = tree.config(), .flags = "--port hca1/1"});
  tree.write("hca1/1", "symbol_error", "N/A (no PMA)\n");
  tree.write("hca1/1", "link_downed",
             "\xef\xbb\xbf"
             "6\r\n");
  for (int round = 0; round < 3; ++round) {
    await_new_sample("hca1/1");
    const Counters counters = perfquery("", "hca1/1");
    EXPECT_EQ(counters.at("SymbolErrorCounter"), 4);
    EXPECT_EQ(counters.at("LinkDownedCounter"), 6);
  }
  EXPECT_THAT(must_stock("perfquery -C hca0 {}", lid_of("hca1/1")), HasSubstr("CapMask: 0x200)"));
  EXPECT_EQ(daemon.times_logged("cannot read symbol_error"), 1);
  const Json status = daemon.status();
  EXPECT_EQ(status["unreadable"], Json::array({"SymbolErrorCounter"}));
  EXPECT_THAT(status["absent"], Contains("PortXmitWait"));
  EXPECT_FALSE(status["totals"].contains("PortXmitWait"));
}

TEST_F(Counting, RoceCountsItsTraffic) {
  const Roce roce;
  const Daemon daemon({.flags = "--port rxe0"});
  const auto driver_says = [] {
    return std::stoull(read_text(sysfs_of("rxe0/1") / "hw_counters/rcvd_pkts"));
  };
  must("pmactl bench -C rxe0 192.0.2.1 -c 500");
  let_sample_expire();
  const uint64_t before = driver_says();
  await_new_sample("rxe0/1");
  const uint64_t shown = pmactl_json("query", "-C rxe0 fd00::1")["counters"]["PortRcvPkts"];
  let_sample_expire();
  EXPECT_GE(before, 1000);
  EXPECT_GE(shown, before);
  EXPECT_LE(shown, driver_says());
}

TEST_F(Counting, ASwitchServesItsExternalPortsAndTheirSum) {
  wire("sw0", "driver_pma", 0);
  const CounterTree tree;
  for (const char* port : {"sw0/0", "sw0/1", "sw0/36"}) tree.fill(port, 0);
  tree.set("sw0/1", "symbol_error", 40000);
  tree.set("sw0/36", "symbol_error", 30000);
  tree.set("sw0/36", "link_downed", 3);
  const Daemon daemon({.config = tree.config(), .flags = "--port sw0"});
  const uint64_t before = seen("sw0/0", "ud_rx");
  EXPECT_EQ(perfquery("", "sw0/0", "0")["SymbolErrorCounter"], 0);
  EXPECT_EQ(perfquery("", "sw0/0", "36")["SymbolErrorCounter"], 30000);
  EXPECT_EQ(perfquery("-a", "sw0/0")["SymbolErrorCounter"], 65535);
  EXPECT_EQ(perfquery("-x -a", "sw0/0")["SymbolErrorCounter"], 70000);
  EXPECT_GE(seen("sw0/0", "ud_rx") - before, 8);
  EXPECT_EQ(status_of(Endpoint().ask(request(kGet, kPortCounters, 37), daemon.way("sw0/0"))), 0x001c);

  perfquery("-R", "sw0/0", "1");
  EXPECT_EQ(perfquery("-a", "sw0/0")["SymbolErrorCounter"], 30000);
  perfquery("-R -a", "sw0/0");
  EXPECT_EQ(perfquery("", "sw0/0", "36")["LinkDownedCounter"], 0);
}

TEST_F(Counting, SamplingCountsOnlyItsInterval) {
  const CounterTree tree;
  tree.fill("hca1/1", 10);
  const Daemon daemon({.config = tree.config(), .flags = "--port hca1/1"});
  Endpoint client;
  const Way way = daemon.way();
  const auto result = [&](uint16_t attribute = kSamplesResult) {
    return client.ask(request(kGet, attribute), way);
  };
  const auto reaches = [&](uint8_t state) {
    return eventually([&] { return result()[kData + 3] == state; });
  };

  // 4,000,000 ticks are about a second on the lab's link.
  Packet order = request(kSet, kSamplesControl, 1);
  std::ranges::copy(from_hex("003d0900 003d0900 beef 0001 0002 0003 0004 0005"), order.begin() + kData + 28);
  const auto began = Clock::now();
  EXPECT_EQ(client.ask(order, way)[kData + 11], 1);
  tree.fill("hca1/1", 100);
  ASSERT_TRUE(reaches(2));
  EXPECT_GE(Clock::now() - began, 1s);
  for (uint64_t index = 12; index < 17; ++index) tree.set("hca1/1", kCounterNames[index].file, 100 + index);
  tree.set("hca1/1", "port_xmit_data", 0x200000064);
  ASSERT_TRUE(reaches(0));
  EXPECT_GE(Clock::now() - began, 2s);
  tree.fill("hca1/1", 0x300000000);
  await_new_sample("hca1/1");

  EXPECT_THAT(to_hex(std::span<const uint8_t>(result()).subspan(kData)),
              testing::StartsWith(
                  to_hex(from_hex("beef0000 ffffffff 0000000d 0000000e 0000000f 00000010 00000000"))));
  EXPECT_EQ(peek(result(kSamplesResultExt), kData + 8, 8), 0x200000000);
  const Counters control = perfquery("-c", "hca1/1", "1");
  EXPECT_EQ(control.at("Tag"), 0xbeef);
  EXPECT_EQ(control.at("SampleInterval"), 4'000'000);
  EXPECT_EQ(control.at("CounterSelect4"), 5);
  EXPECT_EQ(control.at("CounterWidth"), 4);
}

}  // namespace
}  // namespace lab
