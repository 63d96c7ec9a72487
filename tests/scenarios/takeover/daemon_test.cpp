// The shipped pmad with take_over, on hca2, whose driver answers PerfMgt.
#include "harness/adapter.hpp"
#include "scenarios/takeover/module.hpp"

namespace lab {
namespace {

using TakeOver = WithModule;

TEST_F(TakeOver, StockProgramsAreRedirectedAndTheirResetsSpareTheHardware) {
  wire("hca2/1", "symbol_error", 77);
  const Daemon daemon(kTakingOver);
  const uint64_t before = seen("hca2/1", "ud_rx");
  EXPECT_EQ(perfquery("", "hca2/1")["SymbolErrorCounter"], 77);
  EXPECT_EQ(seen("hca2/1", "ud_rx") - before, 2);
  EXPECT_THAT(run_stock("ibqueryerrors -C hca0 -k").out,
              HasSubstr("10301 port 1: [SymbolErrorCounter == 77 "));
  EXPECT_GE(seen("hca2/1", "ud_rx") - before, 3) << "it follows for ClassPortInfo, and returns to QP1";
  wire("hca2/1", "symbol_error", 80);
  wire("hca2/1", "multicast_rcv_packets", 9);
  await_new_sample("hca2/1");
  EXPECT_EQ(perfquery("-r", "hca2/1")["SymbolErrorCounter"], 3);
  EXPECT_EQ(perfquery("-x -r", "hca2/1")["PortMulticastRcvPkts"], 9);
  EXPECT_EQ(perfquery("", "hca2/1")["SymbolErrorCounter"], 0);
  EXPECT_EQ(hardware("hca2/1", "symbol_error"), 80);
  EXPECT_EQ(hardware("hca2/1", "multicast_rcv_packets"), 9);

  const Json status = daemon.probed("hca2/1");
  EXPECT_EQ(status["take_over"], "held");
  EXPECT_EQ(status["answered_by"], "pmad");
  EXPECT_THAT(daemon.pmactl("status").out, testing::ContainsRegex("take_over +held"));
  const std::string doctor = daemon.pmactl("doctor -C hca2").out;
  EXPECT_THAT(doctor, HasSubstr("stock programs are redirected"));
  EXPECT_THAT(doctor, HasSubstr("pmad has taken the port over"));
}

TEST_F(TakeOver, AStoppedOrKilledDaemonLeavesTheDriverAnswering) {
  wire("hca2/1", "symbol_error", 77);
  Daemon daemon(kTakingOver);
  for (const int signal : {SIGTERM, SIGKILL}) {
    perfquery("-R", "hca2/1");
    EXPECT_EQ(perfquery("", "hca2/1")["SymbolErrorCounter"], 0);
    daemon.stop(signal);
    EXPECT_EQ(perfquery("", "hca2/1")["SymbolErrorCounter"], 77);
    daemon.start();
    EXPECT_EQ(perfquery("", "hca2/1")["SymbolErrorCounter"], 77) << "it carries on from the driver's value";
  }
}

TEST_F(TakeOver, WhatOnlyTheDriverHasStillWorks) {
  wire("hca2/1", "fec", 2);
  wire("hca2/1", "fec_uncorrectable_blocks", 6);
  wire("hca2/1", "looping_errors", 3);
  const Daemon daemon(kTakingOver);
  const uint64_t before = seen("hca2/1", "ud_rx");
  EXPECT_EQ(perfquery("-T", "hca2/1", "1")["PortFECUncorrectableBlockCtr"], 6) << "it needs a capability bit";
  EXPECT_EQ(perfquery("-E -r", "hca2/1", "1")["PortLoopingErrors"], 3);
  EXPECT_EQ(perfquery("-E", "hca2/1", "1")["PortLoopingErrors"], 0);
  EXPECT_GE(seen("hca2/1", "ud_rx") - before, 6);
  EXPECT_EQ(daemon.status("hca2/1")["sets"], 1);
  EXPECT_EQ(daemon.times_logged(fmt::format("from LID {} QP 1: PortSelect 1", lid_of("hca0/1"))), 1);
  EXPECT_THAT(daemon.pmactl("events -C hca2").out, HasSubstr("Set("));

  Endpoint client;
  wire("hca2/1", "inactive_discards", 0x1234);
  for (const Way& way : {daemon.way("hca2/1"), qp1_of("hca2/1")}) {
    const Packet details = request(kGet, 0x16, 1);
    EXPECT_EQ(client.ask(details, way), reply_to(details, 0, "0001 0000 1234"));
    EXPECT_EQ(status_of(client.ask(request(kGet, 0x30, 1), way)), 0x000c);
    EXPECT_EQ(status_of(client.ask(request(kGet, 0x16, 9), way)), 0x001c);
  }
  wire("hca2", "optional_attributes", 2);
  EXPECT_EQ(status_of(client.ask(request(kGet, 0x16, 1), daemon.way("hca2/1"))), 0x000c);
}

TEST_F(TakeOver, ASlowDriverHoldsUpNoOtherRequest) {
  const Daemon daemon(kTakingOver);
  Endpoint client;
  const Way way = daemon.way("hca2/1");
  wire("hca2", "pma_delay_us", 1'000'000);
  const Packet slow = request(kGet, 0x15, 1);
  const Packet quick = request(kGet, kClassPortInfo);
  client.send(slow, way);
  client.send(quick, way);
  const Arrival first = client.receive(10s).value_or(Arrival{Packet(256)});
  const Arrival second = client.receive(10s).value_or(Arrival{Packet(256)});
  wire("hca2", "pma_delay_us", 0);
  EXPECT_EQ(tid_of(first.packet), tid_of(quick));
  EXPECT_EQ(tid_of(second.packet), tid_of(slow));
}

TEST_F(TakeOver, AFloodForTheDriverIsShed) {
  const Daemon daemon(kTakingOver);
  wire("hca2", "pma_delay_us", 2'000);
  {
    const Flood flood(request(kGet, 0x15, 1), daemon.way("hca2/1"));
    EXPECT_TRUE(eventually([&] { return daemon.status("hca2/1")["drops"]["overloaded"] > 0; }));
  }
  EXPECT_TRUE(
      eventually([] { return run_stock("perfquery -C hca0 -E {} 1", lid_of("hca2/1")).status == 0; }));
}

TEST_F(TakeOver, ClearSaturatedReachesTheHardware) {
  const Daemon daemon({.config = kTakingOver.config + "clear_saturated = true\nsample_period_ms = 100\n",
                       .flags = kTakingOver.flags});
  wire("hca2/1", "symbol_error", 60000);
  ASSERT_TRUE(eventually([] { return hardware("hca2/1", "symbol_error") == 0; }));
  EXPECT_EQ(daemon.times_logged("cleared the hardware's error counters"), 1);
  wire("hca2/1", "symbol_error", 4);
  await_new_sample("hca2/1");
  EXPECT_EQ(perfquery("", "hca2/1")["SymbolErrorCounter"], 60004);
}

TEST_F(TakeOver, TrafficCountersOf32BitsKeepCounting) {
  constexpr uint64_t kStep = 3'000'000'000;
  const Adapter mthca("hca2", {"driver ib_mthca", "narrow_traffic 1"});
  wire("hca2/1", "symbol_error", 4);
  const Daemon daemon(kTakingOver);
  for (int round = 0; round < 3; ++round) {
    wire("hca2/1", "port_xmit_data", hardware("hca2/1", "port_xmit_data") + kStep);
    ASSERT_TRUE(eventually([] { return hardware("hca2/1", "port_xmit_data") < kStep; }, 4s));
    await_new_sample("hca2/1");
  }
  // The test's own packets add a little.
  EXPECT_THAT(perfquery("-x", "hca2/1")["PortXmitData"],
              testing::AllOf(testing::Ge(3 * kStep), testing::Lt((3 * kStep) + 100'000)));
  EXPECT_EQ(hardware("hca2/1", "symbol_error"), 4);
  const Result events = daemon.pmactl("events -C hca2");
  EXPECT_EQ(events.status, 0) << events.err;
  EXPECT_THAT(events.out, Not(HasSubstr("reset")));
}

TEST_F(TakeOver, IsOffByDefaultAndFollowsAReloadForOnePort) {
  wire("hca1", "driver_pma", 1);
  wire("hca1/2", "symbol_error", 5);
  const Daemon daemon;
  const auto answerers = [&] {
    return std::vector<Json>{daemon.probed("hca1/1")["answered_by"], daemon.probed("hca1/2")["answered_by"]};
  };
  EXPECT_THAT(answerers(), testing::ElementsAre("driver", "driver"));
  const uint32_t first_qp = daemon.qp("hca1/1");
  const uint32_t second_qp = daemon.qp("hca1/2");

  ASSERT_EQ(daemon.reload("[port.\"hca1/2\"]\ntake_over = true\n").status, 0);
  EXPECT_EQ(daemon.status("hca1/2")["take_over"], "held");
  EXPECT_THAT(answerers(), testing::ElementsAre("driver", "pmad"));
  EXPECT_EQ(daemon.qp("hca1/2"), second_qp);

  ASSERT_EQ(daemon.reload("").status, 0);
  EXPECT_EQ(daemon.status("hca1/2")["take_over"], "off");
  EXPECT_THAT(answerers(), testing::ElementsAre("driver", "driver"));
  EXPECT_EQ(daemon.qp("hca1/1"), first_qp);
  EXPECT_EQ(hardware("hca1/2", "symbol_error"), 5) << "nobody had asked for a reset";
}

TEST_F(TakeOver, APortThatIsLeftOutGoesBackToItsDriver) {
  const Daemon daemon(kTakingOver);
  EXPECT_EQ(Claim().claim("hca2/1"), EBUSY);
  ASSERT_EQ(daemon.reload(kTakingOver.config + "exclude = [\"hca2\"]\n").status, 0);
  EXPECT_TRUE(eventually([] { return Claim().claim("hca2/1") == 0; }));
}

TEST_F(TakeOver, APortThatPmadAnswersAlreadyIsLeftAsItIs) {
  wire("hca1/1", "symbol_error", 5);
  const Daemon daemon;
  perfquery("-R", "hca1/1");
  ASSERT_EQ(daemon.reload(kTakingOver.config).status, 0);
  EXPECT_EQ(daemon.status()["take_over"], "not_needed");
  EXPECT_EQ(perfquery("", "hca1/1")["SymbolErrorCounter"], 0);
}

TEST_F(TakeOver, ARepluggedDeviceIsTakenOverAgain) {
  const Daemon daemon(kTakingOver);
  wire("hca2", "present", 0);
  wire("hca2", "present", 1);
  Load load("hca2/1");
  EXPECT_TRUE(load.sees(0, 20s));
}

TEST_F(TakeOver, WithoutTheModuleThePortIsServedAndTheCauseNamed) {
  ASSERT_EQ(unload_module(), 0);
  const Daemon daemon(kTakingOver);
  const uint32_t qp = daemon.qp("hca2/1");
  EXPECT_EQ(daemon.status("hca2/1")["take_over"], "failed");
  EXPECT_EQ(daemon.times_logged("pmad_take_over is not loaded"), 1);
  const Result doctor = daemon.pmactl("doctor -C hca2");
  EXPECT_EQ(doctor.status, 1);
  EXPECT_THAT(doctor.out, HasSubstr("is not installed for Linux"));

  load_module();
  ASSERT_EQ(daemon.reload(kTakingOver.config).status, 0);
  EXPECT_EQ(daemon.status("hca2/1")["take_over"], "held");
  EXPECT_EQ(daemon.qp("hca2/1"), qp);
}

TEST_F(TakeOver, TheBuildAndDoctorSayThatOfedIsNotSupported) {
  ASSERT_EQ(unload_module(), 0);
  const Adapter adapter("hca2", {"driver mlx4_core"});
  const std::string release = must("sh -c 'printf %s $(uname -r)'");
  const std::string list = fmt::format("/lib/modules/{}/modules.dep", release);
  const std::string before = read_text(list);
  write_text(list, "updates/dkms/ib_core.ko.xz: updates/dkms/mlx_compat.ko.xz\n");
  EXPECT_THAT(run("make -f '{}/kernel/Kbuild' KERNELRELEASE={}", PMAD_SOURCE_DIR, release),
              FailsWith(2, "not supported beside NVIDIA's OFED"));
  EXPECT_THAT(must("pmactl doctor -C hca2"), Not(HasSubstr("take_over = true")));
  EXPECT_THAT(Daemon(kTakingOver).pmactl("doctor -C hca2").out,
              HasSubstr("not supported beside NVIDIA's OFED"));
  write_text(list, before);
  load_module();
}

TEST_F(TakeOver, DoctorSuggestsItOnlyWhereItCanHelp) {
  const auto suggested = [](const std::vector<std::string>& settings) {
    const Adapter adapter("hca2", settings);
    return occurrences(must("pmactl doctor -C hca2"), "take_over = true") > 0;
  };
  for (const std::string driver : {"mlx4_core", "ib_mthca", "ib_qib"})
    EXPECT_TRUE(suggested({"driver " + driver})) << driver;
  EXPECT_FALSE(suggested({"driver mlx5_core"}));
  EXPECT_FALSE(suggested({"driver mlx4_core", "virtual_function 1"}));
  EXPECT_FALSE(suggested({"omni_path 1"}));
}

}  // namespace
}  // namespace lab
