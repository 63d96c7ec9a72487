#include <gmock/gmock.h>

#include "harness/process.hpp"
#include "json/fields.hpp"
#include "json/phy_counts_json.hpp"
#include "render/phy_json.hpp"
#include "sweep/phy_schedule.hpp"
#include "unit/phy/phy_rig.hpp"

namespace pmad {
namespace {

using testing::HasSubstr;

// A value, or null, from the JSON of a reading.
Json field_of(const PhyReading& reading, const char* pointer) {
  return phy_json(reading).at(Json::json_pointer(pointer));
}

TEST(PhyRequest, IsAlwaysAGetThatClearsNothing) {
  for (uint8_t question = 0; question <= raw(PhyQuestion::histogram_bins); ++question) {
    for (unsigned port = 0; port <= UINT8_MAX; ++port) {
      const Mad mad = phy_request(PhyQuestion{question}, static_cast<uint8_t>(port), UINT64_MAX);
      ASSERT_EQ(lab::peek(mad, 0, 8), 0x010a010100000000);
      ASSERT_EQ(lab::peek(mad, 16, 2), question == 0 ? 0x17 : 0x51);
      ASSERT_EQ(mad[40] & 0x80, 0);
      ASSERT_EQ(std::count(mad.begin() + 44, mad.end(), 0), 212);
    }
  }
}

TEST(PhyRequest, NoOtherCodeNamesTheVendorClass) {
  EXPECT_EQ(lab::output_of("env -C " PMAD_SOURCE_DIR
                           " grep -rliE 'kNvidiaClass|MadClass.(0x0?a|10)[})]' lib daemon"),
            "lib/mad/access_register.cpp\n");
}

TEST(PhyReader, FindsEachPortOfASwitchOneRequestAtATime) {
  PhyRig rig;
  rig.add(2, 40);
  for (int number = 1; number <= 40; ++number) rig.port(2, number)["serial"] = std::to_string(number);
  rig.read();
  for (const Port& port : rig.ports) {
    EXPECT_EQ(port.phy->serial(), std::to_string(port.self.port));
    EXPECT_EQ(port.phy->unavailable, "");
  }
  EXPECT_EQ(rig.fabric.most_at_once, 1);
  EXPECT_EQ(rig.firmware.harmful_requests, 0);
}

TEST(PhyReader, AsksOnlyNvidiaDevicesThatAnnounceSupport) {
  PhyRig rig;
  rig.add(2, 36, nlohmann::json::object(), 0x001175);
  rig.add(3, 36, {{"behaviour", "no_registers"}});
  rig.add(4, 36, {{"behaviour", "refuses"}});
  rig.add(5, 1);
  rig.ports.back().discovered = false;
  EXPECT_EQ(rig.read().unavailable, "the device is not NVIDIA's");
  EXPECT_THAT(rig.ports[71].phy->unavailable, HasSubstr("does not serve its registers"));
  EXPECT_EQ(rig.ports[107].phy->unavailable, "the device refuses GeneralInfo with status 0x000c");
  EXPECT_EQ(rig.requests, (std::map<uint16_t, size_t>{{3, 1}, {4, 1}}));
  EXPECT_EQ(rig.fabric.elapsed, 0s);
}

TEST(PhyReader, SilentAndBusyDevicesShareOneTimeout) {
  PhyRig rig;
  for (uint16_t lid = 2; lid < 302; ++lid)
    rig.add(lid, 36, {{"behaviour", lid % 2 == 0 ? "silent" : "busy"}});
  rig.add(302, 1);
  rig.read();
  EXPECT_LT(rig.fabric.elapsed, rig.fabric.requester.timeout() * 3 / 2);
  EXPECT_THAT(rig.ports[35].phy->unavailable, HasSubstr("does not answer"));
  EXPECT_EQ(rig.ports[71].phy->unavailable, "the device is busy");
  EXPECT_EQ(field_of(*rig.ports[71].phy, "/rates"), nullptr);
  EXPECT_EQ(rig.ports.back().phy->unavailable, "");
}

// The numbers of the ports whose reading has failed.
std::vector<int> failed_ports(const PhyRig& rig) {
  std::vector<int> numbers;
  for (const Port& port : rig.ports) {
    if (port.phy->has_failed) numbers.push_back(port.self.port);
  }
  return numbers;
}

TEST(PhyReader, WaitsForASlowModuleAndForTheRepeatsThatItCaused) {
  for (const double seconds : {1.2, 2.0}) {
    PhyRig rig;
    rig.add(2, 40);
    rig.port(2, 3) = {{"module_seconds", seconds}};
    rig.read();
    for (const Port& port : rig.ports) EXPECT_EQ(port.phy->unavailable, "") << seconds;
  }
}

TEST(PhyReader, AModuleThatHangsCostsOnlyItsOwnPage) {
  PhyRig rig;
  rig.add(2, 40);
  rig.port(2, 3) = rig.port(2, 4) = {{"module_hangs", true}};
  rig.read();
  EXPECT_THAT(failed_ports(rig), testing::ElementsAre(3, 4));
  EXPECT_EQ(rig.ports[2].phy->unavailable, "the device did not answer for PDDR");
  EXPECT_TRUE(rig.ports[2].phy->counts);
}

TEST(PhyReader, GivesADeviceUpAfterThirtyLostTimeouts) {
  PhyRig rig;
  rig.add(2, 40);
  for (int number = 1; number <= 40; ++number) rig.port(2, number) = {{"module_hangs", true}};
  rig.read();
  EXPECT_EQ(rig.fabric.elapsed, 30s);
  EXPECT_EQ(failed_ports(rig).size(), 40);
}

TEST(PhyReader, WhatADeviceLacksIsNoFailure) {
  const auto has_failed = [](const char* keys, uint8_t ports = 1, uint16_t device_id = 0xd2f0) {
    PhyRig rig;
    rig.add(2, ports, nlohmann::json::parse(keys), kMellanox, device_id);
    EXPECT_NE(rig.read().unavailable, "") << keys;
    return rig.read().has_failed;
  };
  EXPECT_FALSE(has_failed(R"({"behaviour": "no_registers"})"));
  EXPECT_FALSE(has_failed(R"({"behaviour": "refuses"})"));
  EXPECT_FALSE(has_failed(R"({"refused_register": 20488})")) << "PPCNT";
  EXPECT_FALSE(has_failed(R"({"refused_register": 20490})", 2)) << "PLIB";
  EXPECT_FALSE(has_failed(R"({"refused_register": 20542, "refusal": 28})")) << "PPHCR, as a bad parameter";
  EXPECT_FALSE(has_failed(R"({"behaviour": "silent"})", 1, 0x1003)) << "ConnectX-3";

  EXPECT_TRUE(has_failed(R"({"behaviour": "silent"})"));
  EXPECT_TRUE(has_failed(R"({"behaviour": "busy"})"));
  EXPECT_TRUE(has_failed(R"({"refused_register": 20488, "refusal": 28})"));
}

TEST(PhyReader, ARefusedRegisterLeavesTheRest) {
  PhyRig rig;
  rig.add(2, 1, {{"refused_register", 0x5008}});
  const PhyReading& reading = rig.read();
  EXPECT_EQ(reading.unavailable, "the device refuses PPCNT with status 0x0014");
  EXPECT_EQ(reading.serial(), "MT0000");
  EXPECT_FALSE(reading.counts);
}

TEST(PhyReader, SendsTheKeyFromTheManagersFile) {
  PhyRig rig;
  rig.add(2, 1, {{"vs_key", 0x1122334455667788}});
  EXPECT_THAT(rig.read().unavailable, HasSubstr("may need a VS key"));
  rig.vs_keys = parse_keys(
      "\xef\xbb\xbf"
      "0x0000000000000002 0x1122334455667788\r\n\r\n0x3\t0x1\r\n",
      "keys");
  EXPECT_EQ(rig.read().unavailable, "");
}

// The readings of a real OSFP module, in the second port of its cage.
TEST(PhyReader, GivesThePortsOwnLanesInEitherUnit) {
  for (const bool whole_dbm : {false, true}) {
    PhyRig rig;
    rig.add(2, 1, {{"whole_dbm", whole_dbm}});
    rig.port(2) = {{"form", 8}, {"length", 0x0f}, {"first_lane", 4}};
    const Json cable = field_of(rig.read(), "/cable");
    EXPECT_EQ(cable.at("length_m"), 1.5);
    EXPECT_EQ(cable.at("temperature_c"), (Json{{"value", 54}, {"low_alarm", -5}, {"high_alarm", 75}}));
    ASSERT_EQ(cable.at("rx_power_dbm").size(), 4);
    EXPECT_NEAR(cable.at("rx_power_dbm")[0]["value"], whole_dbm ? 2 : 1.886, 0.001);
    EXPECT_NEAR(cable.at("rx_power_dbm")[0]["low_alarm"], whole_dbm ? -10 : -10.41, 0.001);
  }
}

TEST(PhyReader, AnAdapterThatWasReachedByItsThirdPlaneIsReadAsAWhole) {
  PhyRig rig;
  rig.add(2, 1, nlohmann::json::object(), kMellanox, 0x1023);
  rig.port(2) = {{"speed_bit", 8}, {"planes", std::vector(4, nlohmann::json{{"lanes", 1}})}};
  rig.ports.front().self.port = 3;
  EXPECT_EQ(field_of(rig.read(), "/link/rate"), "4X XDR");
}

PhyReading read_by_smp(PhyRig& rig) {
  PhyDevice device(rig.fabric.requester, {.address = {.path = {.lid = Lid{2}}},
                                          .vendor_id = kMellanox,
                                          .device_id = 0x1021,
                                          .by_smp = SmpAccess{}});
  return rig.fabric.requester.run(device.read(1, PhyDepth::all));
}

TEST(PhyReader, SmpsGiveTheSameModuleAsTheVendorsClass) {
  for (const char* keys : {"{}", R"({"form": 8, "first_lane": 4, "celsius": -3})", R"({"type": 3})",
                           R"({"type": 3, "form": 8})", R"({"type": 4})"}) {
    PhyRig rig;
    rig.add(2, 1);
    rig.port(2) = nlohmann::json::parse(keys);
    rig.port(2).update({{"state", 2}, {"reason", 23}, {"code", 57}, {"message", "Signal not detected"}});
    EXPECT_EQ(phy_json(read_by_smp(rig)), phy_json(rig.read())) << keys;
    EXPECT_EQ(rig.firmware.harmful_requests, 0);
  }
}

TEST(PhyReader, WhatSmpsCannotGiveIsAbsent) {
  PhyRig rig;
  rig.add(2, 1);
  rig.port(2) = {{"state", 2}, {"flat_memory", true}, {"message", "Negotiation failure with the peer"}};
  const PhyReading flat = read_by_smp(rig);
  EXPECT_EQ(field_of(flat, "/diagnosis/text"), "Negotiation failure with...");
  EXPECT_EQ(field_of(flat, "/cable/temperature_c/value"), 54);
  EXPECT_EQ(field_of(flat, "/cable/rx_power_dbm"), nullptr);
  EXPECT_FALSE(flat.has_failed);

  rig.port(2) = {{"state", 2}, {"i2c_status", 9}};
  const PhyReading broken = read_by_smp(rig);
  EXPECT_EQ(broken.unavailable, "the module's memory cannot be read, with status 9");
  EXPECT_EQ(field_of(broken, "/cable/vendor"), "Mellanox");
  EXPECT_EQ(field_of(broken, "/cable/rx_power_dbm"), nullptr);

  rig.device(2)["refused_register"] = 0x5031;
  EXPECT_EQ(read_by_smp(rig).unavailable, "the device refuses PDDR with status 0x0014");
}

TEST(PhyReader, WhatIsNotMeasuredIsAbsent) {
  PhyRig rig;
  rig.add(2, 1, {{"before_hdr", true}});
  rig.port(2) = {{"type", 3}, {"speed_bit", 5}, {"fec", 3}, {"gbps", 103.125}};
  const PhyReading copper = rig.read();
  for (const char* absent : {"/cable/temperature_c", "/cable/rx_power_dbm", "/rates/symbol_ber",
                             "/rates/fec_margin_symbols", "/rates/retransmitted_share", "/not_available"})
    EXPECT_EQ(field_of(copper, absent), nullptr) << absent;
  rig.port(2) = {{"tx_uw", {0, 0, 0, 0}}};
  EXPECT_EQ(field_of(rig.read(), "/cable/tx_power_dbm"), nullptr);
}

TEST(PhyReader, SlowlyReadsEachNodeOnceInACycleAndAChangedLinkAtOnce) {
  PhyRig rig;
  for (uint16_t lid = 1; lid <= 120; ++lid) rig.add(lid, 2);
  for (Port& port : rig.ports) port.link = LinkInfo{PortState::active};
  size_t rounds = 0;
  Ports previous;
  const auto round = [&] {
    for (Port& port : rig.ports) port.phy.reset();
    const std::vector<Port*> due = ports_due(rig.ports, previous, rounds++, 60);
    PhyReader{rig.fabric.router, {}, rig.vs_keys}.read(due, PhyDepth::all);
    previous = rig.ports;
    return due.size();
  };
  for (int count = 0; count < 60; ++count) EXPECT_EQ(round(), 4);
  EXPECT_TRUE(std::ranges::all_of(rig.ports, [](const Port& port) { return port.phy && port.phy->counts; }));
  rig.ports[20].link = LinkInfo{};
  rig.ports[22].counters.set(kLinkDowns, 1);
  EXPECT_EQ(round(), 6);
}

TEST(PhyRates, AreOfTheIncreaseUntilSomeoneClears) {
  PhyRig rig;
  rig.add(2, 1);
  rig.port(2) = {{"raw_ber", 1e-8}};
  EXPECT_EQ(field_of(rig.read(), "/rates/since"), "clear");
  rig.fabric.elapsed += 7200s;
  rig.port(2) = {{"raw_ber", 2e-8}};  // the average since the clear
  const Json increase = field_of(rig.read(), "/rates");
  EXPECT_EQ(increase.at("seconds"), 7200);
  EXPECT_NEAR(increase.at("raw_ber"), 3e-8, 1e-12);

  // Every count is higher than before, and only the time shows the clear.
  rig.fabric.elapsed += 20000s;
  rig.port(2) = {{"raw_ber", 1e-7}, {"seconds", -12000}};
  const Json cleared = field_of(rig.read(), "/rates");
  EXPECT_EQ(cleared.at("since"), "clear");
  EXPECT_NEAR(cleared.at("raw_ber"), 1e-7, 1e-12);
}

TEST(PhyRates, FrequentReadingsCoverUpToAnHourAndOutlastASilence) {
  PhyRig rig;
  rig.add(2, 1);
  for (int minute = 0; minute < 200; ++minute, rig.fabric.elapsed += 1min) {
    rig.device(2)["behaviour"] = minute == 100 ? "refuses" : "answers";
    const PhyReading& reading = rig.read();
    EXPECT_LE(reading.earlier.size(), 5);
    if (minute < 40 || minute == 100) continue;
    EXPECT_THAT(field_of(reading, "/rates/seconds").get<double>(),
                testing::AllOf(testing::Ge(2400), testing::Le(3600)));
  }
  rig.port(2)["serial"] = "another";
  EXPECT_EQ(field_of(rig.read(), "/rates/since"), "clear");
}

TEST(PhyRates, SurviveTheWrapOfTheBitCounter) {
  PhyRig rig;
  rig.add(2, 1);
  rig.port(2) = {{"speed_bit", 7}, {"gbps", 425}, {"seconds", 503 * 86400}};
  EXPECT_NEAR(field_of(rig.read(), "/rates/raw_ber"), 1e-8, 1e-12);
}

TEST(PhyRates, GoOnFromAReadingThatWasSaved) {
  PhyRig rig;
  rig.add(2, 1);
  rig.port(2) = {{"fec", 14}, {"resent_share", 0.01}};
  const Json saved = Json::parse(to_text(phy_json(rig.read())));
  rig.ports.front().phy = std::make_shared<PhyReading>(read_earlier_phy(saved).dated(rig.fabric.now()));
  EXPECT_EQ(field_of(*rig.ports.front().phy, "/counts"), saved.at("counts"));
  rig.fabric.elapsed += 10min;
  EXPECT_EQ(field_of(rig.read(), "/rates/seconds"), 600);
}

}  // namespace
}  // namespace pmad
