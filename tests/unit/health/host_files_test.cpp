// What is made of a driver's names, of sysfs and of a module's memory.
#include <gmock/gmock.h>

#include "counters/phy_reading.hpp"
#include "harness/module_memory.hpp"
#include "harness/process.hpp"
#include "mad/module_memory.hpp"
#include "netdev/driver_names.hpp"
#include "sysfs/adapter.hpp"
#include "sysfs/gid_table.hpp"
#include "sysfs/pci_functions.hpp"

namespace pmad {
namespace {

using CountsByName = std::map<std::string, uint64_t>;

CountsByName counts_from(InterfaceFacts facts) {
  EXPECT_EQ(std::erase_if(facts.statistics, [](const auto& one) { return !may_be_counted(one.first); }), 0);
  CountsByName counts;
  add_counts(facts, "", counts);
  return counts;
}

TEST(DriverNames, EachDriverGivesWhatItHasAndNoZeroForTheRest) {
  DcbFacts dcb{.pfc_mask = 1 << 3};
  dcb.pauses[3] = {11, 12};
  EXPECT_EQ(counts_from({.statistics = {{"rx_prio3_discards", 1},
                                        {"rx_prio3_buf_discard", 2},
                                        {"rx_prio3_cong_discard", 4},
                                        {"rx_prio0_discards", 8},
                                        {"rx_discards_phy", 15},
                                        {"rx_prio3_pause_duration", 13},
                                        {"tx_pause_storm_error_events", 14}},
                         .fec = {"RS", 15, 16},
                         .global_pauses = {11, 12},
                         .dcb = dcb}),
            (CountsByName{{"LosslessDiscards[3]", 7},
                          {"RcvDiscards[0]", 8},
                          {"RcvPauses[3]", 11},
                          {"XmitPauses[3]", 12},
                          {"RcvPauseMicroseconds[3]", 13},
                          {"PauseStorms", 14},
                          {"CorrectedFECBits", 15},
                          {"UncorrectableFECBlocks", 16}}))
      << "mlx5";
  EXPECT_EQ(counts_from({.statistics = {{"pfc_pri3_tx_duration_us", 1},
                                        {"pfc_pri4_tx_duration_us", 2},
                                        {"rx_stat_discard", 3},
                                        {"continuous_roce_pause_events", 4}},
                         .dcb = dcb}),
            (CountsByName{{"RcvPauses[3]", 11},
                          {"XmitPauses[3]", 12},
                          {"XmitPauseMicroseconds[3]", 1},
                          {"RcvDiscards", 3},
                          {"PauseStorms", 4}}))
      << "bnxt_en";
  EXPECT_EQ(
      counts_from({.statistics = {{"link_xoff_rx.nic", 1}, {"link_xoff_tx.nic", 2}, {"rx_dropped.nic", 3}},
                   .dcb = DcbFacts{}}),
      (CountsByName{{"RcvPauses", 1}, {"XmitPauses", 2}, {"RcvDiscards", 3}}))
      << "ice";
  EXPECT_EQ(counts_from({}), CountsByName());
}

TEST(GidTable, HasTheOwnInterfaceAndItsVlansButNoContainer) {
  const lab::TempDir sysfs;
  fs::create_directories(sysfs.path() / "eth0/upper_eth0.7");
  int index = 0;
  for (const auto& [gid, interface] : {std::pair("fe80::1", "eth0"),
                                       {"::ffff:192.0.2.9", "net1"},
                                       {"::", ""},
                                       {"::ffff:192.0.2.1", "eth0.7"}}) {
    for (const char* type : {"IB/RoCE v1", "RoCE v2"}) {
      const std::string number = std::to_string(index++);
      lab::write_text(sysfs.path() / "gids" / number, gid);
      lab::write_text(sysfs.path() / "gid_attrs/types" / number, type);
      lab::write_text(sysfs.path() / "gid_attrs/ndevs" / number, interface);
    }
  }
  EthernetReading reading;
  add_gid_table(sysfs.path(), sysfs.path() / "eth0", reading);
  EXPECT_EQ(reading.setup[SetupItem::gids], "0 v1 link-local, 1 v2 link-local, 6 v1 IPv4, 7 v2 IPv4");
  EXPECT_EQ(reading.setup[SetupItem::ipv4_gid], "7");
  EXPECT_EQ(reading.setup[SetupItem::ipv6_gid], "none");
  EXPECT_EQ(reading.gid_indexes.size(), 2);
}

TEST(PciePath, HasOneHopForEachLinkUpToTheRoot) {
  const lab::TempDir sysfs;
  fs::path folder = sysfs.path() / "pci0000:15";
  for (const auto& [address, speed, most] : {std::tuple("0000:15:01.0", 16, 32),
                                             {"0000:16:00.0", 16, 32},
                                             {"0000:17:04.0", 16, 16},
                                             {"0000:18:00.0", 16, 32}}) {
    folder /= address;
    for (const auto& [prefix, value] : {std::pair("current", speed), {"max", most}}) {
      lab::write_text(folder / fmt::format("{}_link_speed", prefix), fmt::format("{}.0 GT/s PCIe\n", value));
      lab::write_text(folder / fmt::format("{}_link_width", prefix), "16\n");
    }
  }
  EXPECT_EQ(read_pcie(folder), (std::vector<PcieHop>{{{16, 16}, PcieLink{16, 16}, ""},
                                                     {{16, 16}, PcieLink{16, 32}, "16:00.0"}}));
}

TEST(PciFunctions, OnlyAFunctionThatShouldHaveAnRdmaDeviceIsMissed) {
  const lab::TempDir bus;
  const auto add = [&](const char* address, const char* pci_class, const char* vendor, const char* driver,
                       const char* file = "irq") {
    const fs::path folder = bus.path() / (std::string("0000:") + address);
    lab::write_text(folder / "class", pci_class);
    lab::write_text(folder / "vendor", vendor);
    lab::write_text(folder / file, "vfio-pci");
    if (*driver != 0) fs::create_directory_symlink(driver, folder / "driver");
  };
  add("01:00.0", "0x020000", "0x14e4", "bnxt_en", "infiniband");
  add("01:00.1", "0x020000", "0x14e4", "bnxt_en", "net/eth1/bonding_slave");
  add("02:00.0", "0x020000", "0x14e4", "bnxt_en");
  add("03:00.0", "0x020000", "0x14e4", "vfio-pci");
  add("04:00.0", "0x020000", "0x8086", "");
  add("05:00.0", "0x020000", "0x15b3", "");
  add("06:00.0", "0x020000", "0x15b3", "mlxsw_spectrum");
  add("07:00.0", "0x020700", "0x15b3", "", "driver_override");
  add("07:00.1", "0x020700", "0x15b3", "", "physfn");
  add("08:00.0", "0x020700", "0x15b3", "mlx5_core");
  add("09:00.0", "0x080100", "0x15b3", "");
  const std::vector<PortLabel> present{
      {.device = "bnxt_re0", .location = fs::canonical(bus.path() / "0000:01:00.0")}};
  PciFunctions functions(bus.path());
  functions.failed_adapters(present, Time{1s});
  std::vector<std::string> found;
  for (const FailedAdapter& adapter : functions.failed_adapters(present, Time{2s})) {
    found.push_back(adapter.address);
    EXPECT_EQ(adapter.since, Time{1s});
  }
  EXPECT_THAT(found, testing::ElementsAre("02:00.0", "05:00.0", "08:00.0"));
}

CableModule module_in(const std::string& memory) {
  return read_cable_module([&](ModuleBytes wanted) {
    const bool is_cmis = memory[0] == '\x19';
    const unsigned end = wanted.offset + wanted.length;
    const bool clears_flags = wanted.page == 0 ? wanted.offset < (is_cmis ? 12 : 22) && end > 3
                                               : wanted.page == 17 && wanted.offset < 154;
    EXPECT_FALSE(clears_flags) << "other programs need the latched flags";
    const std::string part =
        memory.substr(std::min(memory.size(), (wanted.page * size_t{128}) + wanted.offset), wanted.length);
    return std::vector<uint8_t>(part.begin(), part.end());
  });
}

TEST(ModuleMemory, WhatIsCutShortOrAbsurdIsRefusedWithItsCause) {
  using lab::ModuleMemory;
  for (const auto layout : {ModuleMemory::Layout::sff8636, ModuleMemory::Layout::cmis}) {
    const std::string sound = ModuleMemory(layout).bytes;
    EXPECT_EQ(module_in(sound).serial, "AO2419X00731");
    EXPECT_EQ(module_in(sound).type, "optical module");
    const CableModule copper = module_in(ModuleMemory(layout).make_copper().bytes);
    EXPECT_EQ(copper.metres, 2);
    EXPECT_FALSE(copper.celsius);
    const std::map<std::string, std::string> causes{
        {sound.substr(0, 200), "cut short at byte 200 of page 0"},
        {sound.substr(0, 256), "cut short"},
        {std::string(sound).replace(150, 1, "?"), "checksum is wrong"},
        {"\x7f" + sound.substr(1), "unknown identifier 0x7f"},
        {"\x03" + sound.substr(1), "SFP module"},
        {std::string(640, '\0'), "blank"},
        {ModuleMemory(layout).set_celsius(-128).bytes, "it reads -128 C"}};
    for (const auto& entry : causes)
      EXPECT_THAT([&] { module_in(entry.first); },
                  testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr(entry.second)));
  }
}

TEST(ModuleMemory, ADarkLaneIsIdleOnlyIfTheLinkCannotBeUsingIt) {
  const auto lanes_left = [](uint8_t width) {
    lab::ModuleMemory memory(lab::ModuleMemory::Layout::cmis);
    PhyReading reading{.operation = PhyOperation{true, "active", LinkRate{width, Speed::ndr}},
                       .cable = module_in(memory.set_rx_milliwatts(3, 0).bytes)};
    reading.drop_dark_lanes();
    return reading.cable.value_or(CableModule{}).rx_dbm.size();
  };
  EXPECT_EQ(lanes_left(4), 4);
  EXPECT_EQ(lanes_left(2), 3);
}

}  // namespace
}  // namespace pmad
