#include <gmock/gmock.h>

#include "harness/process.hpp"
#include "sysfs/counter_source.hpp"
#include "sysfs/roce_interface.hpp"

namespace pmad {
namespace {

class Source : public testing::Test {
 protected:
  void write(const std::string& folder, const std::map<std::string, std::string>& files) const {
    for (const auto& [name, text] : files) lab::write_text(port_ / folder / name, text + "\n");
  }

  Readings read(Duration at = {}) { return source.read(Time{} + at, stopping_).readings; }
  // The counters, and the other values.
  std::pair<DriverCounts, DriverCounts> read_driver() {
    Sample sample;
    const DriverCounts gauges = source.read_driver_counters(sample, stopping_);
    return {sample.driver, gauges};
  }
  DriverCounts read_retransmissions(Duration at) {
    constexpr std::array<std::string_view, 2> kOnly{"packet_seq_err", "out_of_sequence"};
    Sample sample{.at = Time{} + at};
    source.read_driver_counters(sample, stopping_, kOnly);
    return sample.driver;
  }

  void set_adapter(const std::string& driver, const std::string& link_layer) const {
    write("", {{"link_layer", link_layer}});
    fs::create_directories(devices.path() / "hca/device");
    fs::create_symlink("../" + driver, devices.path() / "hca/device/driver");
  }

  lab::TempDir devices;

 private:
  const fs::path port_ = devices.path() / "hca/ports/1";
  std::atomic<bool> stopping_ = false;

 protected:
  CounterSource source{port_};
};

TEST_F(Source, BnxtOctetsBecomeWords) {
  write("hw_counters",
        {{"tx_pkts", "1"}, {"rx_pkts", "2"}, {"tx_bytes", "4003"}, {"rx_bytes", "8000"}, {"lifespan", "10"}});
  const Readings readings = read();
  EXPECT_EQ(readings[kXmitPackets], 1);
  EXPECT_EQ(readings[kXmitData], 1000);
  EXPECT_EQ(readings[kRcvData], 2000);
  EXPECT_EQ(readings[kSymbolErrors], std::nullopt);
  EXPECT_EQ(read_driver().first.size(), 4);
}

TEST_F(Source, GaugesAreNotCounters) {
  write("hw_counters",
        {{"tx_pkts", "1"}, {"active_qps", "2"}, {"watermark_mrs", "3"}, {"db_fifo_register", "4"}});
  EXPECT_EQ(read_driver(),
            std::pair(DriverCounts{{"tx_pkts", 1}},
                      DriverCounts{{"active_qps", 2}, {"watermark_mrs", 3}, {"db_fifo_register", 4}}));
}

TEST_F(Source, DriverCountersThatAppearLaterAreFound) {
  source.keep_files_open(true);
  EXPECT_THAT(read_retransmissions(0s), testing::IsEmpty());
  write("hw_counters", {{"packet_seq_err", "1"}, {"rx_write_requests", "2"}});
  EXPECT_EQ(read_retransmissions(5s), (DriverCounts{{"packet_seq_err", 1}}));
  read_retransmissions(10s);
  write("hw_counters", {{"out_of_sequence", "4"}});
  EXPECT_EQ(read_retransmissions(15s).size(), 1);
  EXPECT_EQ(read_retransmissions(11min).size(), 2);
}

TEST_F(Source, HnsHasPacketsAndErrorsButNoOctets) {
  write("hw_counters", {{"tx_pkt", "1"}, {"rx_pkt", "2"}, {"rx_err_pkt", "3"}, {"tx_err_pkt", "4"}});
  const Readings readings = read();
  EXPECT_EQ(std::tuple(readings[kXmitPackets], readings[kRcvPackets], readings[kRcvErrors],
                       readings[kXmitDiscards]),
            std::tuple(1U, 2U, 3U, 4U));
  EXPECT_EQ(readings[kXmitData], std::nullopt);
}

TEST_F(Source, IonicAddsBothCastsAndAllOnesIsNoCount) {
  write("hw_counters", {{"tx_rdma_ucast_pkts", "1"},
                        {"tx_rdma_mcast_pkts", "20"},
                        {"tx_rdma_ucast_bytes", "400"},
                        {"tx_rdma_mcast_bytes", "40"},
                        {"rx_rdma_ucast_pkts", "18446744073709551615"},
                        {"rx_rdma_mcast_pkts", "5"}});
  const Readings readings = read();
  EXPECT_EQ(readings[kXmitPackets], 21);
  EXPECT_EQ(readings[kXmitData], 110);
  EXPECT_EQ(readings[kRcvPackets], std::nullopt);
  EXPECT_EQ(readings[kMulticastRcvPackets], 5);
  EXPECT_FALSE(read_driver().first.contains("rx_rdma_ucast_pkts"));
}

TEST_F(Source, StandardCountersThatAllFailGiveWayToTheDriversOwn) {
  write("counters", {{"port_xmit_packets", "N/A (no PMA)"}});
  write("hw_counters", {{"tx_pkts", "1"},
                        {"rx_pkts", "0"},
                        {"tx_bytes", "0"},
                        {"rx_bytes", "0"},
                        {"rx_roce_errors", "0"},
                        {"rx_roce_discards", "0"}});
  EXPECT_EQ(read()[kXmitPackets], 1);
  EXPECT_THAT(source.take_complaints(), testing::IsEmpty());
}

TEST_F(Source, IrdmaAddsBothIpVersions) {
  write("hw_counters",
        {{"ip4OutPkts", "1"}, {"ip6OutPkts", "20"}, {"ip4InOctets", "6"}, {"ip6InOctets", "6"}});
  const Readings readings = read();
  EXPECT_EQ(readings[kXmitPackets], 21);
  EXPECT_EQ(readings[kRcvData], 3);
}

TEST_F(Source, StandardCountersBeatTheDriversOwn) {
  write("hw_counters", {{"sent_pkts", "1"}});
  write("counters", {{"port_xmit_packets", "2"}});
  EXPECT_EQ(read()[kXmitPackets], 2);
}

TEST_F(Source, BnxtsOwnCountersBeatTheStandardOnesThatItCuts) {
  write("counters", {{"port_rcv_errors", "0"}, {"port_rcv_constraint_errors", "44"}});
  write("hw_counters", {{"tx_pkts", "1"},
                        {"rx_roce_errors", "0"},
                        {"rx_roce_discards", "300"},
                        {"tx_roce_discards", "70000"}});
  const Readings readings = read();
  EXPECT_EQ(readings[kRcvErrors], 300);
  EXPECT_EQ(readings[kXmitDiscards], 70'000);
}

TEST_F(Source, Mlx4HasNoErrorCountersOnRoce) {
  set_adapter("mlx4_core", "Ethernet");
  write("counters", {{"symbol_error", "0"}, {"link_downed", "0"}, {"port_rcv_packets", "5"}});
  EXPECT_THAT(names_of(present_in(read())), testing::ElementsAre("PortRcvPkts"));
}

TEST_F(Source, Mlx4HasThemOnInfiniBand) {
  set_adapter("mlx4_core", "InfiniBand");
  write("counters", {{"symbol_error", "0"}});
  EXPECT_EQ(read()[kSymbolErrors], 0);
}

TEST_F(Source, AnMlx5RocePortIsJudgedByItsInterface) {
  set_adapter("mlx5_core", "Ethernet");
  write("gid_attrs/ndevs", {{"0", "no-such-eth"}});
  lab::write_text(devices / "net/no-such-eth/statistics/rx_crc_errors", "9035\n");
  lab::write_text(devices / "net/no-such-eth/carrier_down_count", "2\n");
  Observation seen{.totals = {{"PortRcvErrors", 0}}, .hides_errors = true};
  RoceInterface({"hca", 1}, {devices.path(), devices.path(), devices / "net"}).add_to(seen, Time{}, false);
  EXPECT_EQ(seen.totals["PortRcvErrors"], 9035);
  EXPECT_FALSE(seen.hides_errors);
  EXPECT_EQ(seen.carrier_losses, 2);
  EXPECT_EQ(seen.physical_link_downs, std::nullopt);
  EXPECT_EQ(seen.ethernet_failure, "no-such-eth (the interface's statistics: No such device)");
}

TEST_F(Source, AFailingFileBacksOffAndIsNamedOnce) {
  write("counters", {{"symbol_error", "N/A (no PMA)"}, {"link_downed", "3"}});
  EXPECT_EQ(read()[kLinkDowns], 3);
  EXPECT_THAT(source.take_complaints(),
              testing::Contains(testing::HasSubstr("cannot read symbol_error in ")));
  read(1ms);
  write("counters", {{"symbol_error", "4"}});
  EXPECT_EQ(read(2ms)[kSymbolErrors], std::nullopt);
  EXPECT_EQ(read(1s)[kSymbolErrors], 4);
  EXPECT_THAT(source.take_complaints(), testing::IsEmpty());
}

}  // namespace
}  // namespace pmad
