#include "judge/measurements.hpp"

#include <gmock/gmock.h>

#include "harness/process.hpp"
#include "judge/finding_text.hpp"
#include "model/module_changes.hpp"
#include "render/phy_inventory.hpp"
#include "unit/phy/phy_rig.hpp"

namespace pmad {
namespace {

// The findings for the first of nine ends, whose others are healthy.
std::string verdict_on(const char* port_keys, bool before_hdr = false, uint16_t device_id = 0xd2f0) {
  PhyRig rig;
  rig.add(2, 9, {{"before_hdr", before_hdr}}, kMellanox, device_id);
  rig.port(2) = nlohmann::json::parse(port_keys);
  const PhyReading& reading = rig.read();
  std::vector<std::string> lines;
  for (const Measurement& measurement : measurements_of(reading, UsualRawRates(rig.ports).of(reading))) {
    if (const auto finding = judge_measurement(measurement))
      lines.push_back(
          fmt::format("{}: {}", kSeverityNames.at(raw(finding->severity)), finding_text(*finding)));
  }
  return fmt::format("{}", fmt::join(lines, "; "));
}

TEST(PhyRules, PublishedReadingsOfHealthyLinksPass) {
  EXPECT_EQ(verdict_on("{}"), "");
  EXPECT_EQ(verdict_on(R"({"lanes": 2, "gbps": 106.25, "raw_ber": 4e-9})"), "");
  EXPECT_EQ(verdict_on(R"({"lanes": 2, "gbps": 106.25, "raw_ber": 1e-7})"), "");
  EXPECT_EQ(
      verdict_on(R"({"speed_bit": 7, "fec": 14, "raw_ber": 8e-6, "effective_ber": 4e-16, "worst_bin": 7})"),
      "");
  EXPECT_EQ(verdict_on(R"({"type": 3, "speed_bit": 5, "fec": 3, "raw_ber": 0})", true), "");
}

TEST(PhyRules, ErrorsThatGetPastCorrectionAreFaults) {
  EXPECT_EQ(verdict_on(R"({"symbol_ber": 1e-10})"),
            "fault: symbol BER 1.0e-10 in the last 2.0 h (limit 1e-13)");
  EXPECT_EQ(verdict_on(R"({"symbol_ber": 1e-10, "effective_ber": 1e-10})"),
            verdict_on(R"({"symbol_ber": 1e-10})"));
  EXPECT_THAT(verdict_on(R"({"fec": 14, "effective_ber": 2e-8, "symbol_ber": 1e-12})"),
              testing::StartsWith("fault: symbol BER 1.0e-12"));
  EXPECT_EQ(verdict_on(R"({"symbol_ber": 9e-14})"), "");
  EXPECT_THAT(verdict_on(R"({"effective_ber": 2e-12})", true), testing::StartsWith("fault: effective BER"));
  EXPECT_EQ(verdict_on(R"({"effective_ber": 9e-13})", true), "");
  EXPECT_EQ(verdict_on(R"({"fec": 13, "effective_ber": 5e-8})", true), "");
}

constexpr uint16_t kQuantum = 0xd2f0;
constexpr uint16_t kQuantum2 = 0xd2f2;

TEST(PhyRules, TheWorstPublishedPortIsAFault) {
  EXPECT_EQ(
      verdict_on(R"({"speed_bit": 7, "fec": 14, "raw_ber": 5e-4, "effective_ber": 5e-8})", false, kQuantum2),
      "warning: effective BER 5.0e-08 in the last 2.0 h (limit 1e-11); "
      "fault: raw BER 5.0e-04 in the last 2.0 h (limit 2.4e-04)");
}

TEST(PhyRules, NvidiasLimitsGoByChipSpeedFecAndCable) {
  struct Row {
    uint16_t chip;
    int speed_bit, fec, type;
    double raw, effective, symbol;
  };
  for (const Row& row : std::vector<Row>{{kQuantum2, 7, 14, 3, 1e-6, 1e-11, 1e-14},
                                         {kQuantum2, 7, 12, 2, 1e-5, 1e-11, 1e-14},
                                         {kQuantum2, 7, 7, 3, 1e-7, 1e-13, 1e-13},
                                         {kQuantum2, 7, 7, 1, 1e-5, 1e-13, 1e-13},
                                         {kQuantum2, 6, 13, 1, 1e-7, 1e-13, 1e-14},
                                         {kQuantum2, 6, 7, 3, 1e-7, 1e-13, 1e-13},
                                         {kQuantum2, 5, 2, 3, 1e-12, 1e-13, 1e-13},
                                         {kQuantum, 6, 13, 3, 1e-5, 1e-13, 1e-13},
                                         {kQuantum, 5, 2, 1, 1e-9, 1e-13, 1e-13},
                                         {kQuantum, 5, 3, 3, 1e-12, 1e-13, 1e-13},
                                         {kQuantum, 5, 0, 3, 1e-13, 1e-13, 1e-13}}) {
    const auto verdict_at = [&](const char* rate, double value) {
      nlohmann::json keys{{"speed_bit", row.speed_bit},
                          {"fec", row.fec},
                          {"type", row.type},
                          {"seconds", 1e6},
                          {"raw_ber", 0}};
      keys[rate] = value;
      return verdict_on(keys.dump().c_str(), false, row.chip);
    };
    for (const auto& [rate, limit, severity] :
         {std::tuple("raw_ber", row.raw, "warning"),
          {"effective_ber", row.effective, row.fec > 10 ? "warning" : "fault"},
          {"symbol_ber", row.symbol, "fault"}}) {
      SCOPED_TRACE(fmt::format("{:x} speed {} FEC {} {}", row.chip, row.speed_bit, row.fec, rate));
      EXPECT_THAT(verdict_at(rate, 0.9 * limit), testing::Not(testing::HasSubstr("limit")));
      EXPECT_THAT(verdict_at(rate, 1.1 * limit),
                  testing::AllOf(testing::StartsWith(severity),
                                 testing::EndsWith(fmt::format("(limit {:.0e})", limit))));
    }
  }
}

TEST(PhyRules, ALinkThatNvidiasTableLacksHasOnlyTheGeneralLimits) {
  EXPECT_EQ(verdict_on(R"({"speed_bit": 8, "fec": 14, "raw_ber": 1e-4, "effective_ber": 1e-9})"), "");
  EXPECT_THAT(verdict_on(R"({"speed_bit": 8, "fec": 14, "raw_ber": 3e-4})"),
              testing::StartsWith("fault: raw"));
  EXPECT_EQ(verdict_on(R"({"speed_bit": 5, "fec": 2, "raw_ber": 1e-7})", true), "");
}

TEST(PhyRules, TooFewBitsOrErrorsAreNoVerdict) {
  EXPECT_EQ(verdict_on(R"({"seconds": 1, "symbol_ber": 1e-8})"), "");
  EXPECT_EQ(verdict_on(R"({"seconds": 60, "symbol_ber": 2e-12})"), "");
  EXPECT_NE(verdict_on(R"({"seconds": 60, "symbol_ber": 1e-10})"), "");
}

TEST(PhyRules, AModulePastItsOwnAlarmIsAFault) {
  EXPECT_EQ(verdict_on(R"({"celsius": 76})"), "fault: module at 76 C (alarm at 75)");
  EXPECT_EQ(verdict_on(R"({"volts": 2.9})"), "fault: module at 2.9 V (alarm at 2.97)");
  EXPECT_EQ(verdict_on(R"({"rx_uw": [900, 900, 50, 900]})"),
            "fault: Rx power -13 dBm on lane 2 (alarm at -10.4)");
  EXPECT_EQ(verdict_on(R"({"tx_uw": [900, 5000, 900, 900]})"),
            "fault: Tx power 6.99 dBm on lane 1 (alarm at 6)");
  EXPECT_EQ(verdict_on(R"({"state": 2, "rx_uw": [0, 0, 0, 0]})"), "");
}

TEST(PhyRules, OnlyTheLanesOfTheActiveWidthAreJudged) {
  EXPECT_EQ(verdict_on(R"({"lanes": 2, "mapped_lanes": 4, "first_lane": 4})"), "");
  EXPECT_EQ(verdict_on(R"({"lanes": 1, "mapped_lanes": 4})"), "");
  EXPECT_EQ(verdict_on(R"({"lanes": 2, "rx_uw": [900, 0]})"),
            "fault: Rx power -40 dBm on lane 1 (alarm at -10.4)");
}

TEST(PhyRules, AnyComplaintOfTheFirmwareAboutAnActiveLinkIsAWarning) {
  EXPECT_EQ(verdict_on(R"({"code": 15})"), "warning: the firmware reports bad signal integrity (code 15)");
  EXPECT_EQ(verdict_on(R"({"code": 52})"), "warning: the firmware reports bad signal integrity (code 52)");
  EXPECT_EQ(verdict_on(R"({"code": 1048})"),
            "warning: the firmware reports a problem with the module (code 1048)");
  for (const char* keys : {R"({"code": 128})", R"({"code": 1023})", R"({"code": 15, "state": 2})"})
    EXPECT_EQ(verdict_on(keys), "") << keys;
}

TEST(PhyRules, EarlySignsAreNotes) {
  EXPECT_EQ(verdict_on(R"({"worst_bin": 12})"), "note: FEC had 3 symbols to spare");
  EXPECT_EQ(verdict_on(R"({"worst_bin": 11})"), "");
  EXPECT_EQ(verdict_on(R"({"celsius": 72})"), "note: module at 72 C (hot)");
  EXPECT_EQ(verdict_on(R"({"rx_uw": [1500, 1500, 1500, 500]})"), "note: Rx power -3.01 dBm on lane 3 (weak)");
  EXPECT_EQ(verdict_on(R"({"rx_uw": [100, 110, 110, 110]})"), "note: Rx power -10 dBm on lane 0 (weak)");
  EXPECT_EQ(verdict_on(R"({"raw_ber": 3e-6})"),
            "note: raw BER 3.0e-06 in the last 2.0 h (far above like cables)");
  EXPECT_EQ(verdict_on(R"({"raw_ber": 3e-6, "type": 3})"), "");
}

TEST(PhyInventory, KeepsTextAsTextAndNumbersAsNumbersInCsv) {
  PhyRig rig;
  rig.add(2, 1);
  rig.port(2) = {{"serial", "=1+1"}, {"rx_uw", {500, 500, 500, 500}}};
  rig.read();
  EXPECT_EQ(
      phy_csv_cells(&rig.ports.front()),
      R"csv(,Mellanox,MFS1S00-H020V,'=1+1,active cable,"RS(544,514)",none,,20,1e-08,0,0,12,,54,-3.01,1.139)csv");
}

TEST(PhyInventory, GivesTenSeriesAtMostAndNoZeroForWhatWasNotRead) {
  PhyRig rig;
  rig.add(2, 1);
  rig.add(3, 1, {{"behaviour", "refuses"}});
  rig.port(2) = {{"fec", 14}, {"serial", "\"\n\x1b"}};
  rig.read();
  Metrics metrics("");
  add_phy_metrics(metrics, rig.ports, [](const Port& port) { return Labels{{"lid", to_string(port.lid)}}; });
  EXPECT_EQ(lab::occurrences(metrics.text(), "lid=\"2\""), 10);
  EXPECT_EQ(lab::occurrences(metrics.text(), "lid=\"3\""), 1);
  EXPECT_EQ(metrics.text().find('\x1b'), std::string::npos);
  EXPECT_EQ(phy_csv_cells(nullptr), std::string(lab::occurrences(phy_csv_headings("a"), ","), ','));
  EXPECT_THAT(phy_summary(rig.ports),
              testing::ElementsAre("physical layer: read at 1 of 2 cable ends",
                                   "not available at 1: the device refuses GeneralInfo with status 0x000c"));
}

}  // namespace
}  // namespace pmad
