// A cable's panel.
#include <regex>
#include <sstream>

#include "harness/whole_numbers.hpp"
#include "host/page/page_fixture.hpp"

namespace lab {
namespace {

TEST_F(Page, ACablesPanelHasWhatTheCommandPrints) {
  SimulatedCables cables(managed_tree(2), gpu(16));
  cables.set_port(managed("spine1"), 2, {{"rx_uw", {1544, 1500, 5000, 1400}}, {"volts", 3.31}});
  cables.set_port(managed("leaf2"), 21, {{"reason", 5}, {"blame", 1}, {"celsius", 61}});
  for (const char* node : {"spine1", "leaf2"}) cables.set_device(managed(node), {{"clock_runs", false}});
  open(cables.run("pmactl sweep --phy --html"));
  EXPECT_EQ(search_for("spine1 2"), "leaf2 port 21 ↔ spine1 port 2");

  const std::vector<std::string> rows = all("#inspector tr");
  std::istringstream printed(cables.run("pmactl cable leaf2 21").out);
  std::vector<std::string> compared;
  for (std::string line; std::getline(printed, line) && !line.starts_with("fault");) {
    if (line.starts_with(' ') || line.starts_with("Rx power") || line.starts_with("Tx power")) continue;
    compared.push_back(line.substr(0, line.find("  ")));
    const auto squeezed = [](const std::string& text) {
      return std::regex_replace(text, std::regex("\\s+"), "");
    };
    EXPECT_THAT(rows, testing::Contains(testing::ResultOf(squeezed, squeezed(line)))) << line;
  }
  EXPECT_THAT(compared,
              testing::IsSupersetOf({"Serial number", "Voltage", "Rx alarms", "Counted over", "Blamed"}));
  EXPECT_THAT(details(),
              ContainsRegex("spine1 port 2: Rx power 6.99 dBm on lane 2 .*"
                            "Rx power, lane 2\\s+1.61 dBm\\s+6.99 dBm, above the alarm\\s+"
                            "Rx power, lane 3\\s+1.46 dBm\\s+1.46 dBm\\s+Rx alarms\\s+-10.4 to 6 dBm"));
  EXPECT_EQ(browser.count("#inspector .gauge"), 2 * (4 + 4 + 2))
      << "each lane, the temperature and the voltage";
  EXPECT_EQ(browser.count("#inspector .beyond"), 1);
}

TEST_F(Page, ACablesEndsKeepTheirOrderAndItsCountsAreExact) {
  const SimulatedFabric fabric(managed_tree(2));
  fabric.set_counter(gpu(3), 1, "PortRcvErrors", 35);
  fabric.must("pmactl sweep --save good.sweep");
  fabric.set_counter(gpu(3), 1, "PortRcvErrors", 9035);
  fabric.set_counter(gpu(3), 1, "SymbolErrorCounter", 65535);
  fabric.set_counter(managed("leaf1"), 3, "LinkErrorRecoveryCounter", 12);
  fabric.set_counter(managed("leaf1"), 3, "PortXmitWait", 123'456'789);
  fabric.set_counter(managed("leaf1"), 3, "PortRcvData", 1'234'567'890'123'456'789);
  const Result written = fabric.run("pmactl sweep --since good.sweep --html --save now.sweep --check");
  open(written);
  EXPECT_THAT(browser.text("#verdict"), ContainsRegex("against the baseline good.sweep of 2[-0-9]{9}T"));

  search_for("leaf1 3");
  const std::string from_the_leaf = details();
  EXPECT_EQ(search_for("gpu003 mlx5_0 port 1"), "leaf1 port 3 ↔ gpu003 mlx5_0 port 1");
  EXPECT_EQ(details(), from_the_leaf);
  EXPECT_THAT(all("#inspector th:nth-child(2)"), AllOf(testing::SizeIs(4), testing::Each("leaf1 port 3")));
  EXPECT_THAT(
      from_the_leaf,
      AllOf(Not(HasSubstr("far end")), has_whole("gpu003 mlx5_0 port 1: PortRcvErrors +9000"),
            has_whole("leaf1 port 3: LinkErrorRecoveryCounter +12"),
            ContainsRegex(
                "Since the baseline good.sweep.*PortRcvErrors\\s+none\\s+\\+9,000\\s.*"
                "Since the last reset.*SymbolErrorCounter\\s+0\\s+65,535 .saturated.*"
                "PortRcvErrors\\s+0\\s+9,035\\s.*QP1Dropped\\s+absent.*PortXmitWait\\s+123,456,789\\s.*"
                "PortRcvData\\s+1,234,567,890,123,4[0-9]{2},[0-9]{3} \\(4.94 EB\\)")));
  const auto saved = nlohmann::json::parse(fabric.run("pmactl sweep --from now.sweep --json").out);
  for (const nlohmann::json& port : saved.at("ports")) {
    if (port.at("node") != managed("leaf1") || port.at("port") != 3) continue;
    EXPECT_THAT(std::regex_replace(from_the_leaf, std::regex(","), ""),
                HasSubstr(port.at("counters").at("PortRcvData").dump()));
    return;
  }
  ADD_FAILURE() << "the JSON lacks the port";
}

}  // namespace
}  // namespace lab
