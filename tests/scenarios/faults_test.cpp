// Change and failure under load: right answers again within 2 s, no restart, and no counter going down.
#include "scenarios/scenario.hpp"

namespace lab {
namespace {

class Faults : public Scenario {
 protected:
  // Call it the moment that the port is usable.
  void expect_recovery(Load& load, std::string_view port = "hca1/1") {
    wire(port, "symbol_error", ++symbol_errors_);
    EXPECT_TRUE(load.sees(symbol_errors_));
    EXPECT_EQ(load.wrong(), 0);
  }

  // Returns as soon as the port is active, without waiting for the end of OpenSM's sweep.
  static void activate(std::string_view port) {
    subnet().signal(SIGHUP);
    ASSERT_TRUE(eventually([&] { return is_active(port); }, 20s));
  }

 private:
  uint64_t symbol_errors_ = 0;
};

TEST_F(Faults, StartedBeforeTheDeviceTheLinkAndTheSubnetManager) {
  stop_subnet();
  wire("hca1", "present", 0);
  wire("hca1/1", "link", 0);
  const Daemon daemon;
  Load load("hca1/1");
  wire("hca1", "present", 1);
  ASSERT_TRUE(eventually([&] { return daemon.qp() != 0; }));
  EXPECT_EQ(daemon.status()["state"], "down");
  EXPECT_EQ(daemon.status()["answered_by"], "unknown");
  const uint32_t qp = daemon.qp();
  wire("hca1/1", "link", 1);
  replace_subnet({});
  expect_recovery(load);
  EXPECT_EQ(load.qp(), qp);
}

TEST_F(Faults, LinkFlapsNewLidsAndANewManagerKeepTheQp) {
  const Daemon daemon;
  Load load("hca1/1");
  const uint32_t qp = daemon.qp();
  expect_recovery(load);

  wire("hca1/1", "link", 0);
  wire("hca1/1", "link", 1);
  activate("hca1/1");
  expect_recovery(load);
  EXPECT_EQ(perfquery("", "hca1/1")["LinkDownedCounter"], 1);

  stop_subnet();
  const auto redirect_lid = [](uint16_t asked) {
    return peek(Endpoint().ask(request(kGet, kClassPortInfo), {.lid = asked}), kData + 28, 2);
  };
  wire("hca1/1", "lid", 640);
  expect_recovery(load);
  EXPECT_EQ(redirect_lid(643), 643);

  replace_subnet({.lmc = 3});
  expect_recovery(load);
  const auto highest = static_cast<uint16_t>(lid_of("hca1/1") + 7);
  EXPECT_EQ(redirect_lid(highest), highest);
  EXPECT_EQ(Endpoint().exchange(request(kGet, kPortCounters), {.lid = highest, .qp = qp}).from.lid, highest);
  EXPECT_EQ(load.qp(), qp);
}

TEST_F(Faults, AnAliasGuidComesMovesAndGoes) {
  const Daemon daemon;
  Load by_lid("hca1/1");
  Load by_alias([] { return Way{.lid = lid_of("hca1/1"), .gid = "fe80::77"}; });
  wire("hca1/1", "guid1", 0x77);
  expect_recovery(by_alias);
  wire("hca1/1", "guid1", 0x78);
  wire("hca1/1", "guid3", 0x77);
  expect_recovery(by_alias);
  const Way way{.lid = lid_of("hca1/1"), .qp = daemon.qp(), .gid = "fe80::77"};
  EXPECT_EQ(Endpoint().exchange(request(kGet, kPortCounters), way).from.gid, "fe80::77");
  for (const char* entry : {"guid1", "guid3"}) wire("hca1/1", entry, 0);
  expect_recovery(by_lid);
  EXPECT_EQ(by_lid.qp(), by_alias.qp());
}

TEST_F(Faults, PartitionsAreReorderedRemovedAndAdded) {
  const Daemon daemon;
  const uint32_t blue_qp = daemon.qp("hca1/1", 0x8123);
  const uint32_t red_qp = daemon.qp("hca1/1", 0x0456);
  Load standard("hca1/1");
  Load blue("hca1/1", {.pkey = 0x8123});
  Load red("hca1/1", {.pkey = 0x8456});
  expect_recovery(blue);

  wire("hca1/1", "pkey7", 0x8123);
  wire("hca1/1", "pkey8", 0x8456);
  for (const char* entry : {"pkey1", "pkey2"}) wire("hca1/1", entry, 0);
  expect_recovery(blue);
  expect_recovery(red);
  EXPECT_EQ(blue.qp(), blue_qp);
  EXPECT_EQ(red.qp(), red_qp);

  wire("hca1/1", "pkey7", 0x8456);
  wire("hca1/1", "pkey8", 0);
  EXPECT_TRUE(eventually([&] { return daemon.status()["partitions"].size() == 2; }, 2s));
  expect_recovery(red);
  EXPECT_EQ(red.qp(), red_qp);
  wire("hca1/1", "pkey9", 0x8123);
  expect_recovery(blue);
  expect_recovery(standard);
  stop_subnet();  // the next one puts the P_Keys back
}

TEST_F(Faults, AFailedQpKeepsItsNumberAndSendErrorsAreCounted) {
  const Daemon daemon;
  Load load("hca1/1");
  const uint32_t qp = daemon.qp();
  for (int round = 0; round < 5; ++round) {
    wire("hca1", "fail_qps", 1);
    expect_recovery(load);
    wire("hca1", "fail_sends", 2);
    expect_recovery(load);
  }
  EXPECT_EQ(load.qp(), qp);
  EXPECT_GE(daemon.status()["drops"]["send_failed"], 10);
  EXPECT_GE(daemon.status()["qp_recoveries"], 15);
  EXPECT_LE(daemon.times_logged(fmt::format("QP {} failed", qp)), 3);
}

TEST_F(Faults, TheDeviceIsRemovedAndAddedAndNothingLeaks) {
  constexpr uint64_t kRoundsToSettle = 6;
  constexpr uint64_t kRounds = 24;
  // A replug's events take about 2.3 kB, in the history and in SQLite's cache of it.
  constexpr uint64_t kBytesEach = 3072;
  const TempDir files;
  // glibc's cache for each thread counts as allocated, and takes dozens of replugs to fill.
  Daemon daemon({.wrapper = fmt::format("env GLIBC_TUNABLES=glibc.malloc.tcache_count=0 HEAP_METER={} "
                                        "LD_PRELOAD='{}/tests/libheap_meter.so'",
                                        files / "heap", PMAD_BUILD_DIR)});
  Load load("hca1/1");
  const auto replug = [&] {
    wire("hca1", "present", 0);
    wire("hca1", "present", 1);
    expect_recovery(load);
    daemon.probed("hca1/1");
    daemon.probed("hca1/2");
  };
  uint64_t heap = 0;
  const auto read_heap = [&] {
    fs::remove(files / "heap");
    EXPECT_TRUE(eventually([&] { return read_text(files / "heap").ends_with('\n'); }));
    return heap = std::stoull(read_text(files / "heap"));
  };

  // A reading may include the buffers of work that is still under way, so the lowest one counts.
  uint64_t settled = UINT64_MAX;
  for (uint64_t round = 0; round < kRoundsToSettle; ++round) {
    replug();
    if (round >= kRoundsToSettle / 2) settled = std::min(settled, read_heap());
  }
  const uint64_t descriptors = usage_of(daemon.process().pid()).descriptors;
  for (uint64_t round = 0; round < kRounds; ++round) replug();
  EXPECT_TRUE(eventually([&] { return usage_of(daemon.process().pid()).descriptors <= descriptors; }));
  EXPECT_TRUE(eventually([&] { return read_heap() <= settled + (kRounds * kBytesEach); }));
  fmt::print("the heap went from {} to {} bytes in {} replugs\n", settled, heap, kRounds);
  EXPECT_EQ(occurrences(daemon.log(), "passed over"), 0);
}

TEST_F(Faults, PacketLossCostsOnlyTheLostPackets) {
  const Daemon daemon;
  Load load("hca1/1");
  wire("hca1", "drop_every", 5);
  expect_recovery(load);
  EXPECT_EQ(pmactl_json("query", std::to_string(lid_of("hca1/1")))["counters"]["SymbolErrorCounter"], 1);
  wire("hca1", "drop_every", 0);
  expect_recovery(load);
  EXPECT_GT(load.lost(), 0);
}

Way roce_way(const std::string& gid) { return {.gid = gid, .own_gid = gid}; }

TEST_F(Faults, RoceAddressesComeAndGoAndTheDeviceCanBeDeleted) {
  const Roce roce;
  const Daemon daemon({.flags = "--port rxe0"});
  const uint32_t qp = daemon.qp("rxe0/1");
  {
    Load old_address([] { return roce_way("fd00::1"); }, {.from = "rxe0/1"});
    EXPECT_TRUE(old_address.sees(0));
    for (const char* address : {"192.0.2.2", "192.0.2.3"}) {
      must("ip address add {}/32 dev roce0", address);
      Load added([&] { return roce_way(fmt::format("::ffff:{}", address)); }, {.from = "rxe0/1"});
      EXPECT_TRUE(added.sees(0));
      EXPECT_EQ(added.qp(), qp);
      must("ip address delete {}/32 dev roce0", address);
    }
    EXPECT_TRUE(old_address.sees(0));
    EXPECT_EQ(old_address.wrong(), 0);
  }
  const uint64_t counted = daemon.status("rxe0/1")["totals"]["PortRcvPkts"];
  EXPECT_LT(time_of([] { must("timeout 10 rdma link delete rxe0"); }), 3s);
  must("rdma link add rxe0 type rxe netdev roce0");
  Load again([] { return roce_way("::ffff:192.0.2.1"); }, {.from = "rxe0/1"});
  EXPECT_TRUE(again.sees(0));
  EXPECT_GE(daemon.status("rxe0/1")["totals"]["PortRcvPkts"], counted);
}

TEST_F(Faults, AnUnresolvableRocePeerDelaysNobodyElse) {
  const Roce roce;
  Daemon daemon({.flags = "--port rxe0"});
  const Way way = roce_way("::ffff:192.0.2.1").at(daemon.qp("rxe0/1"));
  daemon.probed("rxe0/1");
  Endpoint client("rxe0/1");
  // Three peers ask, and have left the link by the time that the daemon reads their requests.
  daemon.process().signal(SIGSTOP);
  for (const int host : {7, 8, 9}) {
    must("ip address add 192.0.2.{}/32 dev roce0", host);
    ASSERT_TRUE(eventually([&] { return Roce::has_gid(fmt::format("c000:020{}", host)); }));
    const Way doomed{.gid = way.gid, .own_gid = fmt::format("::ffff:192.0.2.{}", host)};
    for (const uint32_t qp : {way.qp, 1U}) client.send(request(kGet, kClassPortInfo), doomed.at(qp));
    must("ip address delete 192.0.2.{}/32 dev roce0", host);
  }
  daemon.process().signal(SIGCONT);
  // Each needs a new address handle, or a reply through QP1.
  for (uint8_t step = 0; step < 10; ++step) {
    Way fresh = way;
    fresh.traffic_class = static_cast<uint8_t>(step * 4);
    EXPECT_TRUE(client.try_ask(request(kGet, kClassPortInfo), fresh, 500ms));
    EXPECT_TRUE(client.try_ask(request(kGet, kClassPortInfo), fresh.at(1), 500ms));
    std::this_thread::sleep_for(100ms);
  }
  EXPECT_TRUE(eventually([&] { return daemon.status("rxe0/1")["drops"]["no_route"] == 3; }));
}

}  // namespace
}  // namespace lab
