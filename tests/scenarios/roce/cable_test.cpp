// pmactl cable on a RoCE host, held against ethtool's reading of the same module.
#include "harness/module_memory.hpp"
#include "harness/roce_rail.hpp"
#include "scenarios/health/health_scenario.hpp"

namespace lab {
namespace {

using testing::ContainsRegex;

// The number in the line of `ethtool -m` that matches, after `before`.
double ethtool_number(const std::string& dump, const std::string& heading, const std::string& before = ": ") {
  const size_t line = dump.find(heading);
  if (line == std::string::npos) throw std::runtime_error("ethtool has no line " + heading + " in " + dump);
  return std::stod(dump.substr(dump.find(before, line) + before.size()));
}

TEST(RoceCable, ShowsAndJudgesWhatEthtoolShows) {
  const RoceRail rail(1);
  for (const auto layout : {ModuleMemory::Layout::sff8636, ModuleMemory::Layout::cmis}) {
    ModuleMemory memory(layout);
    plug_module("eth1", memory.set_rx_milliwatts(1, 0.5).bytes);
    const std::string dump = must("ethtool -m eth1");
    const Json phy = Json::parse(must("pmactl cable -C rxe1 --json"))["ends"][0]["phy"];
    const Json& cable = phy["cable"];
    EXPECT_EQ(phy["link"]["fec"], "RS");
    for (const auto& [heading, field] : {std::pair("name", "vendor"), {"PN", "part"}, {"SN", "serial"}})
      EXPECT_THAT(dump,
                  ContainsRegex(fmt::format("Vendor {} +: {}", heading, cable[field].get<std::string>())));
    EXPECT_EQ(cable["temperature_c"]["value"], ethtool_number(dump, "Module temperature  "));
    EXPECT_EQ(cable["temperature_c"]["high_alarm"],
              ethtool_number(dump, "Module temperature high alarm threshold"));
    EXPECT_NEAR(cable["voltage_v"]["value"], ethtool_number(dump, "Module voltage  "), 0.001);
    ASSERT_EQ(cable["rx_power_dbm"].size(), 4);
    const char* const second_lane = layout == ModuleMemory::Layout::cmis
                                        ? "Rcvr signal avg optical power (Channel 2)"
                                        : "Rcvr signal avg optical power(Channel 2)";
    EXPECT_NEAR(cable["rx_power_dbm"][1]["value"], ethtool_number(dump, second_lane, "/ "), 0.01);
    EXPECT_NEAR(cable["rx_power_dbm"][1]["low_alarm"],
                ethtool_number(dump, "Laser rx power low alarm threshold", "/ "), 0.01);
    EXPECT_NEAR(cable["tx_power_dbm"][3]["value"],
                ethtool_number(dump, "Transmit avg optical power (Channel 4)", "/ "), 0.01);

    plug_module("eth1", memory.set_rx_milliwatts(2, 0.05).bytes);
    EXPECT_THAT(
        run("pmactl cable eth1"),
        says(4, "Serial number +AO2419X00731.*fault: eth1: Rx power -13 dBm on lane 2 \\(alarm at -10\\)"));
  }
  EXPECT_THAT(run("{} pmactl cable eth1", kAsNobody), FailsWith(1, "needs CAP_NET_ADMIN"));
}

TEST(RoceCable, SaysWhatItCannotRead) {
  const RoceRail bond(1, RoceRail::Kind::bond);
  EXPECT_THAT(run("pmactl cable -C rxe1"),
              FailsWith(1, "rxe1/1 is a bond; name one of its members: eth1a, eth1b"));
  plug_module("eth1a", ModuleMemory(ModuleMemory::Layout::cmis).bytes.substr(0, 512));
  EXPECT_THAT(run("pmactl cable eth1a"),
              says(3, "not available: eth1a: the module's memory is cut short at byte 186 of page 17"));
  plug_module("eth1a", std::string(256, '\xff'));
  EXPECT_THAT(run("pmactl cable eth1a"), says(3, "the module's memory is blank"));

  plug_module("eth1b", ModuleMemory(ModuleMemory::Layout::sff8636).make_copper().bytes);
  set_on_interface("eth1b", "corrected_bits_per_second", 2000);
  EXPECT_THAT(run("pmactl cable -i 1 eth1b"),
              says(0, "passive copper\nLength +2 m.*Raw BER +[12]\\.[0-9]e-08"));
  set_on_interface("eth1b", "down_reason", 4);
  must("ip link set eth1b carrier off");
  EXPECT_THAT(run("pmactl cable eth1b"), says(4, "unplugged.*fault: eth1b: link is down \\(no cable\\)"));

  const Roce on_veth;
  EXPECT_THAT(run("pmactl cable roce0"),
              says(3, "not available: roce0: the driver does not read the module's memory"));
}

}  // namespace
}  // namespace lab
