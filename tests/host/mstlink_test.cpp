// NVIDIA's own program reads the simulated firmware, so that this cannot merely share pmactl's mistakes.
#include <gmock/gmock.h>

#include <regex>
#include <sstream>

#include "harness/simulated_cables.hpp"

namespace lab {
namespace {

using Fields = nlohmann::json;

// Those in "1.886,1.761 [-10.41..6]".
std::vector<double> numbers_in(const std::string& text) {
  static const std::regex number(R"(-?\d+(\.\d+)?)");
  std::vector<double> numbers;
  for (std::sregex_iterator found(text.begin(), text.end(), number), end; found != end; ++found)
    numbers.push_back(std::stod(found->str()));
  return numbers;
}

// Each lane's value and then the two alarms, in mstlink's order.
void expect_same_monitors(const Fields& theirs, const Fields& lanes, double scale = 1) {
  std::vector<double> ours;
  for (const Fields& lane : lanes) ours.push_back(scale * lane.at("value").get<double>());
  for (const char* alarm : {"low_alarm", "high_alarm"})
    ours.push_back(scale * lanes.at(0).at(alarm).get<double>());
  EXPECT_THAT(numbers_in(theirs), testing::Pointwise(testing::DoubleNear(0.001), ours)) << theirs;
}

void expect_same_module(const Fields& theirs, const Fields& ours) {
  EXPECT_EQ(theirs.at("Vendor Name"), ours.at("vendor"));
  EXPECT_EQ(theirs.at("Vendor Part Number"), ours.at("part"));
  EXPECT_EQ(theirs.at("Vendor Serial Number"), ours.at("serial"));
  EXPECT_EQ(theirs.at("Identifier"), ours.at("form"));
  EXPECT_EQ(numbers_in(theirs.at("Transfer Distance [m]")).at(0), ours.at("length_m"));
  expect_same_monitors(theirs.at("Temperature [C]"), Fields::array({ours.at("temperature_c")}));
  expect_same_monitors(theirs.at("Voltage [mV]"), Fields::array({ours.at("voltage_v")}), 1000);
  expect_same_monitors(theirs.at("Rx Power Current [dBm]"), ours.at("rx_power_dbm"));
  expect_same_monitors(theirs.at("Tx Power Current [dBm]"), ours.at("tx_power_dbm"));
}

void expect_same_errors(const Fields& theirs, const Fields& ours) {
  const auto number = [&](const char* name) { return std::stod(theirs.at(name).get<std::string>()); };
  const Fields& rates = ours.at("rates");
  for (const auto& [name, key] : {std::pair("Raw Physical BER", "raw_ber"),
                                  {"Effective Physical BER", "effective_ber"},
                                  {"Symbol BER", "symbol_ber"}}) {
    EXPECT_NEAR(number(name), rates.at(key), (number(name) / 100) + 1e-200) << name;
  }
  EXPECT_EQ(number("Symbol Errors"), ours.at("counts").at("symbol_errors"));
  EXPECT_EQ(number("Effective Physical Errors"), ours.at("counts").at("effective_errors"));
  EXPECT_EQ(number("Time Since Last Clear [Min]") * 60, rates.at("seconds"));
  EXPECT_EQ(numbers_in(theirs.at("Raw Physical Errors Per Lane").dump()),
            rates.at("raw_errors_by_lane").get<std::vector<double>>());
}

// mstlink's amBER report is a line of headings and a line of values.
std::map<std::string, std::string> amber_fields(const std::string& csv) {
  std::istringstream headings(csv.substr(0, csv.find('\n')));
  std::istringstream values(csv.substr(csv.find('\n') + 1));
  std::map<std::string, std::string> fields;
  for (std::string heading; std::getline(headings, heading, ',');) std::getline(values, fields[heading], ',');
  return fields;
}

class ExtendedMstlink : public testing::Test {
 protected:
  ExtendedMstlink() { cables_.set_device("leaf1", {{"clock_runs", false}}); }

  std::string mstlink(int port, std::string_view flags) const {
    return cables_.must(
        fmt::format("{} -d lid-{} -p {} {}", mstlink_command(), cables_.lid_of("leaf1"), port, flags));
  }

  // Returns what pmactl read.
  Fields compare(int port, const Fields& keys, std::string_view fec) {
    SCOPED_TRACE(port);
    cables_.set_port("leaf1", port, keys);
    const Fields theirs = Fields::parse(mstlink(port, "-m -c --json")).at("result").at("output");
    Fields ours = Fields::parse(cables_.run(fmt::format("pmactl cable --json leaf1 {}", port)).out)
                      .at("ends")
                      .at(0)
                      .at("phy");
    EXPECT_EQ(ours.at("cable").at("serial"), cables_.serial_at("leaf1", port));
    expect_same_module(theirs.at("Module Info"), ours.at("cable"));
    expect_same_errors(theirs.at("Physical Counters and BER Info"), ours);
    const Fields& link = theirs.at("Operational Info");
    EXPECT_EQ(ours.at("link").at("rate"), fmt::format("{}X {}", link.at("Width").get<std::string>().at(0),
                                                      link.at("Speed").get<std::string>().substr(3)));
    EXPECT_THAT(link.at("FEC").get<std::string>(), testing::HasSubstr(std::string(fec)));
    return ours;
  }

  SimulatedCables cables_{2};
};

TEST_F(ExtendedMstlink, ReadsTheSameModulesAndErrorRates) {
  EXPECT_EQ(compare(1, {{"raw_ber", 1e-7}}, "(544,514)").at("link").at("fec"), "RS(544,514)");
  compare(36,
          {{"symbol_ber", 1e-10}, {"effective_ber", 2e-10}, {"celsius", 71}, {"rx_uw", {50, 900, 3000, 1}}},
          "(544,514)");
  compare(7, {{"form", 8}, {"length", 0x0f}, {"first_lane", 4}, {"lanes", 2}, {"speed_bit", 7}}, "(544,514)");
  cables_.set_device("leaf1", {{"whole_dbm", true}});
  compare(8, {{"form", 6}, {"length", 0x83}, {"rx_uw", {100, 200, 400, 1600}}}, "(544,514)");
}

TEST_F(ExtendedMstlink, ReadsTheSameRetransmissionsHistogramAndLastDown) {
  const Fields ours = compare(2,
                              {{"fec", 14},
                               {"effective_ber", 5e-8},
                               {"resent_share", 1e-3},
                               {"worst_bin", 5},
                               {"reason", 23},
                               {"far_reason", 21},
                               {"blame", 2}},
                              "FEC_PLR -(272,257+1)");
  EXPECT_EQ(ours.at("link").at("retransmits"), true);
  mstlink(2, "--amber_collect amber.csv");
  const auto theirs = amber_fields(read_text(cables_.fabric.file("amber.csv")));
  const Fields& counts = ours.at("counts");
  EXPECT_EQ(theirs.at("PlrXmitCodes"), counts.at("plr_codewords").at("sent").dump());
  EXPECT_EQ(theirs.at("PlrXmitRetryCodes"), counts.at("plr_codewords").at("resent").dump());
  for (size_t bin = 0; bin < 16; ++bin)
    EXPECT_EQ(theirs.at(fmt::format("hist{}", bin)), counts.at("fec_histogram").at(bin).at(1).dump());
  EXPECT_EQ(theirs.at("local_reason_opcode"), "Cable_was_unplugged");
  EXPECT_EQ(ours.at("last_down").at("reason"), "an unplugged cable");
  EXPECT_EQ(theirs.at("remote_reason_opcode"), "Received_TS1");
  EXPECT_EQ(ours.at("last_down").at("far_reason"), "retraining by the peer");
  EXPECT_EQ(theirs.at("down_blame"), "Remote_phy");
  EXPECT_EQ(ours.at("last_down").at("blamed"), "far_end");
}

TEST_F(ExtendedMstlink, ReadsTheSameDiagnosis) {
  cables_.set_port("leaf1", 3, {{"state", 2}, {"code", 57}, {"message", "Signal not detected"}});
  const Fields theirs =
      Fields::parse(mstlink(3, "--json")).at("result").at("output").at("Troubleshooting Info");
  const Fields ours =
      Fields::parse(cables_.must("pmactl cable --json leaf1 3")).at("ends").at(0).at("phy").at("diagnosis");
  EXPECT_EQ(theirs.at("Status Opcode"), ours.at("code").dump());
  EXPECT_EQ(theirs.at("Recommendation"), ours.at("text"));
}

}  // namespace
}  // namespace lab
