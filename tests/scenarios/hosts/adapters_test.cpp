// The daemon on adapters that are not ideal.
#include "harness/adapter.hpp"
#include "scenarios/scenario.hpp"

namespace lab {
namespace {

using Adapters = Scenario;

TEST_F(Adapters, WhatCanNeverBeServedIsPassedOver) {
  const Adapter with_representor("hca1", {"/2 representor 1"});
  for (const auto& [setting, reason] :
       {std::pair("smi_only 1", "SMI device"), {"omni_path 1", "Omni-Path"}}) {
    const Adapter adapter("hca2", {setting});
    const Daemon daemon({.flags = "--port 'hca[12]'"});
    EXPECT_EQ(daemon_status(daemon.socket())["ports"].size(), 1);
    EXPECT_THAT(daemon.log(), Not(testing::ContainsRegex("error|warning")));
    const Result doctor = daemon.pmactl("doctor");
    EXPECT_EQ(doctor.status, 0) << doctor.out;
    EXPECT_THAT(doctor.out, testing::ContainsRegex(fmt::format("hca2/1: passed over: [^\n]*{}", reason)));
    EXPECT_THAT(doctor.out, HasSubstr("hca1/2: passed over: it has no QP1"));
  }
}

TEST_F(Adapters, AQpThatCannotBeResetIsReplaced) {
  for (const char* device : {"hca0", "hca1"}) wire(device, "no_qp_reset", 1);
  const Daemon daemon;
  EXPECT_EQ(pmactl_json("query", std::to_string(lid_of("hca1/1")))["transport"], "ud");
  Load load("hca1/1");
  for (uint64_t round = 1; round <= 3; ++round) {
    const uint32_t failed = daemon.qp();
    wire("hca1", "fail_qps", 1);
    wire("hca1/1", "symbol_error", round);
    EXPECT_TRUE(load.sees(round, 5s));
    EXPECT_NE(load.qp(), failed);
    EXPECT_EQ(load.qp(), daemon.qp());
  }
  EXPECT_EQ(daemon.status()["thread_failures"], 0);
}

TEST_F(Adapters, APortThatRequiresAGrhIsServed) {
  const Adapter adapter("hca1", {"grh_required 1"});
  wire("hca1/1", "symbol_error", 6);
  const Daemon daemon;
  Load load([] { return Way{.lid = lid_of("hca1/1"), .gid = "fe80::200:0:1:201"}; });
  EXPECT_TRUE(load.sees(6));
  EXPECT_EQ(load.qp(), daemon.qp());
  EXPECT_EQ(daemon.probed("hca1/2")["answered_by"], "pmad");
}

TEST_F(Adapters, ASlowPKeyTableHoldsUpNoRequestForCounters) {
  const Daemon daemon({.flags = "--port hca1/1"});
  const Way way = daemon.way();
  daemon.probed("hca1/1");
  Endpoint client;
  wire("hca1", "pkey_delay_us", 100'000);  // over 3 s for the table
  const uint64_t before = seen("hca1/1", "pkey_reads");
  wire("hca1/1", "pkey9", 0x8999);
  ASSERT_TRUE(eventually([&] { return seen("hca1/1", "pkey_reads") > before; }));
  client.ask(request(kGet, kPortCounters), way);
  client.ask(request(kGet, kPortCounters), way.at(1));
  EXPECT_LT(seen("hca1/1", "pkey_reads") - before, 32);
  wire("hca1", "pkey_delay_us", 0);
  EXPECT_EQ(redirect_qp(client.ask(request(kGet, kClassPortInfo), way.at(1))), way.qp);
  EXPECT_TRUE(eventually([&] { return daemon.qp("hca1/1", 0x8999) != 0; }));
  wire("hca1/1", "pkey9", 0);
}

TEST_F(Adapters, APacketThreadThatDiesIsLoggedCountedAndBacksOff) {
  const TempDir folder;
  const Daemon daemon({.config = fmt::format("metrics_file = \"{}\"\nsample_period_ms = 100\n", folder / "m"),
                       .flags = "--port hca1/1"});
  Clock::duration outage{};
  for (uint64_t round = 1; round <= 4; ++round) {
    outage = time_of([&] {
      wire("hca1", "device_fatal", 1);
      EXPECT_TRUE(eventually([&] {
        const Json status = daemon.status();
        return status["thread_failures"] == round && status["phase"] == "serving";
      }));
    });
  }
  EXPECT_GE(outage, 2s);
  EXPECT_EQ(daemon.times_logged("hca1/1: not served: the device has failed"), 4);
  EXPECT_THAT(read_text(folder / "m"),
              HasSubstr("pmad_thread_failures_total{device=\"hca1\",port=\"1\"} 4\n"));
  EXPECT_EQ(perfquery("", "hca1/1")["SymbolErrorCounter"], 0);
}

TEST_F(Adapters, ARenameKeepsTheRegistration) {
  const Daemon daemon({.flags = "--port hca1/1 --port renamed/1"});
  Endpoint client;
  const Way qp1 = daemon.way().at(1);
  std::jthread asking([&](const std::stop_token& stop) {
    for (; !stop.stop_requested(); std::this_thread::sleep_for(5ms))
      client.send(request(kGet, kPortCounters), qp1);
  });
  must("rdma dev set hca1 name renamed");
  EXPECT_TRUE(eventually([&] { return daemon.qp("renamed/1") != 0; }));
  must("rdma dev set renamed name hca1");
  EXPECT_TRUE(eventually([&] { return daemon.qp() != 0; }));
  asking = {};
  size_t replies = 0;
  for (; const auto arrival = client.receive(300ms); ++replies)
    ASSERT_EQ(status_of(arrival->packet), 0) << "the kernel answered";
  EXPECT_GT(replies, 0);
}

}  // namespace
}  // namespace lab
