// The physical layer, from simulated firmware on ibsim.
#include <gmock/gmock.h>

#include "harness/simulated_cables.hpp"

namespace lab {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

TEST(Cable, ShowsBothEndsHoweverTheTargetIsNamed) {
  SimulatedCables cables(2);
  cables.set_port("leaf0", 1,
                  {{"fec", 14}, {"effective_ber", 5e-14}, {"resent_share", 3e-4}, {"worst_bin", 7}});
  cables.set_port("host0", 1, {{"reason", 2}, {"far_reason", 21}, {"blame", 1}, {"vendor", "a\x1b[2Jb"}});

  const std::string shown = cables.must("pmactl cable");
  const std::string serial = cables.serial_at("host0", 1);
  for (const std::string& row : std::vector<std::string>{
           " +host0 port 1 +leaf0 port 1", R"(Vendor +a\\x1b\[2Jb +Mellanox)",
           fmt::format("Serial number +{0} +{0}", serial), "Length +20 m +20 m",
           R"(Temperature +54 C \(-5 to 75\) +54 C .*)", "Rx power +1.9 1.8 1.6 1.5 dBm +1.9 .*",
           "Rx alarms +-10.4 to 6 dBm .*", R"(FEC +RS\(544,514\) +RS\(272,258\) with PLR)",
           "Raw BER +1.0e-08 +1.0e-08", "Effective BER +0 +5.0e-14", "Symbol BER +0 +0",
           "FEC margin +12 of 15 symbols +0 of 7 symbols", "Retransmitted +- +0.03% of bandwidth",
           "Last down for +a high bit error rate +it has not gone down", "Blamed +this end's receiver +-"}) {
    EXPECT_THAT(shown, ContainsRegex("(^|\n)" + row + "\n"));
  }
  EXPECT_THAT(shown, Not(ContainsRegex("fault|warning|note|not available")));

  for (const std::string& target : {std::string("leaf1 3"), fmt::format("{} 3", cables.lid_of("leaf1"))}) {
    const auto ends = nlohmann::json::parse(cables.must("pmactl cable --json " + target)).at("ends");
    EXPECT_EQ(ends.at(0).at("phy").at("cable").at("serial"), cables.serial_at("leaf1", 3));
    EXPECT_EQ(ends.at(1).at("node"), "host20");
  }
  EXPECT_THAT(cables.must("pmactl cable -i 0.05 host3"), ContainsRegex("Counted over +[^\n]*too few bits"));
  EXPECT_THAT(cables.run("pmactl cable leaf1").err, HasSubstr("give the number of a port"));
  EXPECT_EQ(cables.harmful_requests(), 0);
}

TEST(Cable, NamesFaultsDeadLinksAndDevicesThatDoNotAnswer) {
  SimulatedCables cables(2);
  cables.set_port("host1", 1, {{"symbol_ber", 1e-10}});
  const Result bad = cables.run("pmactl cable host1");
  EXPECT_EQ(bad.status, 4);
  EXPECT_THAT(bad.out, HasSubstr("fault: host1 port 1: symbol BER 1.0e-10"));

  cables.set_device("host2", {{"vs_key", 0x77}});
  const Result locked = cables.run("pmactl cable host2");
  EXPECT_EQ(locked.status, 3);
  EXPECT_THAT(locked.out, AllOf(ContainsRegex("Symbol BER +- +0\n"),
                                HasSubstr("not available: host2 port 1: the device does not answer")));
  const std::string guid =
      nlohmann::json::parse(cables.must("pmactl cable --json leaf0 1")).at("ends").at(0).at("node_guid");
  cables.set_device("leaf0", {{"vs_key", 0x78}});
  write_text(cables.fabric.file("keys"), guid + " 0x78\n");
  EXPECT_EQ(cables.run("pmactl cable --vs-keys keys leaf0 1").status, 0);

  cables.fabric.console(R"(Unlink "host20")");
  cables.set_port("leaf1", 3, {{"state", 2}, {"type", 4}, {"code", 1024}, {"message", "Cable is unplugged"}});
  EXPECT_THAT(cables.must("pmactl cable leaf1 3"),
              AllOf(ContainsRegex("State +polling\n"), HasSubstr("Cable is unplugged (code 1024)"),
                    Not(HasSubstr("BER"))));

  EXPECT_THAT(cables.run("pmactl doctor host1").out, HasSubstr("physical layer: the device answers"));
  cables.set_device("host1", {{"behaviour", "no_registers"}});
  EXPECT_THAT(cables.run("pmactl doctor host1").out,
              HasSubstr("physical layer: not available: the firmware does not serve"));
}

TEST(Cable, ASweepFindsTheOneThatTheStandardCountersMiss) {
  SimulatedCables cables(4);
  cables.set_port("leaf2", 20, {{"symbol_ber", 1e-10}});
  cables.set_port("leaf0", 2, {{"raw_ber", 1e-7}});
  cables.set_port("leaf1", 2, {{"fec", 14}, {"effective_ber", 5e-14}, {"worst_bin", 7}});
  cables.set_device("host9", {{"behaviour", "no_registers"}});
  EXPECT_EQ(cables.run("pmactl sweep --check").status, 0);

  const Result result = cables.run("pmactl sweep --phy --check");
  EXPECT_EQ(result.status, 4);
  EXPECT_THAT(
      result.out,
      testing::MatchesRegex(fmt::format(
          " +PORT +CABLED TO +CAUSE\n"
          "errors +leaf2 port 20 +spine1 port 19\\s+symbol BER 1.0e-10 in the last 2.0 h \\(limit 1e-13\\),"
          "\\s+serial {} \\(MFS1S00-H020V\\)\n"
          "advice for errors: These counts may be old[^\n]*\n [^\n]*\n"
          "physical layer: read at 287 of 288 cable ends\n"
          "  not available at 1: the firmware does not serve its registers in band\n"
          "[0-9]+ of [0-9]+ ports read: 1 fault.*",
          cables.serial_at("leaf2", 20))));

  cables.must("pmactl sweep --csv --all --phy --output inventory.csv");
  const std::string inventory = read_text(cables.fabric.file("inventory.csv"));
  EXPECT_EQ(occurrences(inventory, "\n"), 1 + 144);
  EXPECT_EQ(occurrences(inventory, fmt::format(",{},", cables.serial_at("host5", 1))), 2);
  EXPECT_EQ(cables.run("pmactl sweep --plan inventory.csv --check").status, 0);

  cables.must("pmactl sweep --phy --prometheus --output phy.prom");
  must("promtool check metrics <{}", cables.fabric.file("phy.prom"));
  const std::string metrics = read_text(cables.fabric.file("phy.prom"));
  EXPECT_EQ(occurrences(metrics, "\npmad_fabric_phy_symbol_ber{"), 287);
  EXPECT_EQ(occurrences(metrics, "\npmad_fabric_cable_fault{"), 1);
  EXPECT_EQ(cables.harmful_requests(), 0);
}

TEST(Cable, ABaselineLeavesOnlyNewBitErrors) {
  SimulatedCables cables(2);
  const auto count = [&](const char* host, double seconds, double errors) {
    cables.set_device(host, {{"clock_runs", false}});
    cables.set_port(host, 1, {{"seconds", seconds}, {"symbol_ber", errors / (seconds * 212.5e9)}});
  };
  count("host1", 7200, 1e6);
  count("host2", 1e7, 0);
  cables.must("pmactl sweep --phy --json --output before.json");
  count("host1", 7800, 1e6);
  count("host2", 1e7 + 600, 12750);
  const Result result = cables.run("pmactl sweep --phy --since before.json --check");
  EXPECT_THAT(result.out, AllOf(ContainsRegex("host2 port 1[^,]*symbol BER 1.0e-10 in 10 min"),
                                HasSubstr(": 1 new fault")));
}

TEST(Cable, AnyFaultOfASweepIsACompleteTicket) {
  SimulatedCables cables(2);
  cables.must("pmactl sweep --json --output good.json");
  cables.fabric.console(R"(Unlink "host20")");
  cables.set_port("leaf1", 3, {{"state", 2}, {"reason", 2}, {"code", 57}, {"message", "No signal"}});
  cables.fabric.console(R"(PerformanceSet "host4"[1] PortCounters.PortRcvErrors=400)");
  cables.set_port("leaf0", 5, {{"serial", "OTHER\x1b"}});
  const Result result = cables.run("pmactl sweep --since good.json --check");
  EXPECT_EQ(result.status, 4);
  EXPECT_THAT(result.out,
              AllOf(HasSubstr("serial " + cables.serial_at("leaf1", 3)),
                    HasSubstr("last down for a high bit error rate"), HasSubstr("No signal (code 57)"),
                    HasSubstr("serial " + cables.serial_at("host4", 1)),
                    HasSubstr(R"(far end: serial OTHER\x1b)"), Not(HasSubstr("physical layer"))));
  EXPECT_THAT(cables.run("pmactl sweep --since good.json --no-phy").out,
              AllOf(HasSubstr("2 new faults"), Not(HasSubstr("serial"))));
}

TEST(Cable, OfTwoLanesInAPortOfFourIsSound) {
  SimulatedCables cables(2);
  cables.set_port("host1", 1, {{"lanes", 2}, {"mapped_lanes", 4}, {"gbps", 106.25}});
  EXPECT_THAT(cables.must("pmactl cable host1"),
              AllOf(ContainsRegex("Rx power +1.9 1.8 dBm "), Not(HasSubstr("-40"))));
  EXPECT_THAT(cables.must("pmactl sweep --phy --check --prometheus"), Not(HasSubstr("} -40")));

  // An earlier release saved all four lanes.
  cables.set_port("host1", 1, {{"lanes", 4}, {"rx_uw", {900, 900, 0, 0}}});
  EXPECT_EQ(cables.run("pmactl sweep --phy --check --save four.sweep").status, 4);
  must("sed -i 's/4X HDR/2X HDR/' {}", cables.fabric.file("four.sweep"));
  EXPECT_EQ(cables.run("pmactl sweep --check --from four.sweep").status, 0);
}

TEST(Cable, ASlowModuleIsWaitedForAndOneThatHangsIsUnknown) {
  SimulatedCables cables(2);
  cables.set_port("leaf1", 3, {{"module_seconds", 1.2}});
  cables.set_device("host9", {{"behaviour", "no_registers"}});
  EXPECT_THAT(cables.must("pmactl sweep --phy --check"), HasSubstr("read at 143 of 144 cable ends"));

  cables.set_port("leaf1", 3, {{"module_hangs", true}});
  const Result hung = cables.run("pmactl sweep --phy --check --save hung.sweep --record fabric.db");
  EXPECT_EQ(hung.status, 3);
  EXPECT_THAT(hung.out, AllOf(HasSubstr("read at 142 of 144 cable ends"),
                              ContainsRegex("leaf1 port 3 +host20 port 1\\s+the physical layer was not read"),
                              HasSubstr("1 cable cannot be judged")));
  const Result saved = cables.run("pmactl sweep --from hung.sweep --prometheus");
  EXPECT_EQ(saved.status, 3);
  EXPECT_EQ(occurrences(saved.out, "\npmad_fabric_cable_unknown{"), 1);
  EXPECT_THAT(cables.run("pmactl explain --record fabric.db leaf1 3").out,
              HasSubstr("the physical layer was not read in full"));
}

TEST(Cable, BadSignalIntegrityOfAnActiveLinkIsAWarningInEveryOutput) {
  SimulatedCables cables(2);
  cables.set_port("leaf1", 3, {{"code", 15}, {"message", "Bad signal integrity"}});
  const std::string words = "the firmware reports bad signal integrity (code 15)";
  EXPECT_THAT(cables.must("pmactl sweep --phy --check --save all.sweep --record fabric.db"),
              AllOf(HasSubstr(words), HasSubstr("serial " + cables.serial_at("leaf1", 3))));
  EXPECT_THAT(cables.must("pmactl cable host20"), HasSubstr("warning: leaf1 port 3: " + words));
  EXPECT_THAT(cables.run("pmactl explain --record fabric.db host20").out,
              AllOf(ContainsRegex("warning +[^\n]*bad signal integrity"), HasSubstr("advice for firmware")));
  for (const char* format : {"--json", "--csv", "--html"}) {
    EXPECT_THAT(cables.must(fmt::format("pmactl sweep --from all.sweep {}", format)), HasSubstr(words))
        << format;
  }
  EXPECT_THAT(cables.must("pmactl sweep --from all.sweep --prometheus"),
              AllOf(ContainsRegex("\npmad_fabric_cable_warning\\{[^\n]*\"leaf1\"[^\n]*kind=\"firmware\""),
                    ContainsRegex(
                        "\npmad_fabric_phy_diagnosis_code\\{[^\n]*port=\"3\",subnet=\"ibsim0/1\"\\} 15\n")));

  cables.set_port("leaf1", 3, {{"code", 0}});
  EXPECT_THAT(cables.must("pmactl sweep --phy --record fabric.db"), Not(HasSubstr("firmware")));
}

TEST(Cable, TheWorstPublishedPortIsAFaultAndAMarginalOneAWarning) {
  SimulatedCables cables(2);
  cables.set_port("leaf0", 2, {{"speed_bit", 7}, {"fec", 14}, {"raw_ber", 6e-5}, {"effective_ber", 1e-13}});
  EXPECT_THAT(cables.must("pmactl sweep --phy --check"),
              HasSubstr("raw BER 6.0e-05 in the last 2.0 h (limit 1e-05)"));

  cables.set_port("leaf1", 3, {{"speed_bit", 7}, {"fec", 14}, {"raw_ber", 5e-4}, {"effective_ber", 5e-8}});
  EXPECT_EQ(cables.run("pmactl sweep --phy --check --record fabric.db").status, 4);
  const Result shown = cables.run("pmactl cable leaf1 3");
  EXPECT_EQ(shown.status, 4);
  EXPECT_THAT(
      shown.out,
      AllOf(HasSubstr("fault: leaf1 port 3: raw BER 5.0e-04 in the last 2.0 h (limit 2.4e-04)"),
            HasSubstr("warning: leaf1 port 3: effective BER 5.0e-08 in the last 2.0 h (limit 1e-11)")));

  cables.set_port("leaf1", 3, {{"seconds", 7260}});
  cables.must("pmactl sweep --phy --record fabric.db");
  const Result told = cables.run("pmactl explain --record fabric.db leaf1 3");
  EXPECT_EQ(told.status, 4);
  EXPECT_THAT(told.out, AllOf(HasSubstr("(limit 2.4e-04)"), HasSubstr("(limit 1e-11)")));
}

TEST(Cable, UncorrectableBlocksFailOnlyALinkWithoutPlr) {
  SimulatedCables cables(2);
  const auto run = [&](const char* arguments) {
    return cables.run(fmt::format("env PHY_DEVICE_FEC=1 pmactl {}", arguments));
  };
  const auto count = [&](int blocks, int fec) {
    cables.set_port("leaf1", 3, {{"uncorrectable_blocks", blocks}, {"fec", fec}});
  };
  count(5000, 14);
  for (const char* arguments : {"sweep --check --save plr.sweep --record fabric.db", "sweep --check --phy",
                                "sweep --check --from plr.sweep", "cable leaf1 3"}) {
    const Result result = run(arguments);
    EXPECT_EQ(result.status, 0) << arguments;
    EXPECT_THAT(result.out, HasSubstr("5000 FEC blocks resent by PLR")) << arguments;
  }
  count(9000, 14);
  EXPECT_EQ(run("sweep --check --record fabric.db").status, 0);
  EXPECT_THAT(run("explain --record fabric.db leaf1 3").out,
              AllOf(HasSubstr("+4000 FEC blocks resent by PLR"), HasSubstr("no fault")));

  count(9500, 7);
  EXPECT_EQ(run("sweep --check --record fabric.db").status, 4);
  EXPECT_THAT(run("explain --record fabric.db leaf1 3").out,
              AllOf(HasSubstr("+500 uncorrectable FEC blocks"), HasSubstr("1 fault")));
  EXPECT_EQ(cables.harmful_requests(), 0);
}

TEST(Cable, OfAnXdrAdapterIsReadAsAWholeUnlessAPlaneIsNamed) {
  SimulatedCables cables(2);
  const nlohmann::json sound{{"speed_bit", 8}, {"lanes", 1}, {"mapped_lanes", 1}};
  nlohmann::json weak = sound;
  weak.update({{"raw_ber", 4e-7}, {"worst_bin", 9}, {"first_lane", 2}, {"rx_uw", {700}}});
  cables.set_port("host1", 1, {{"speed_bit", 8}, {"planes", {sound, sound, weak, sound}}});
  EXPECT_THAT(cables.must("pmactl cable host1"), ContainsRegex("Rate +800 Gb/s \\(4X XDR\\)"));
  EXPECT_THAT(cables.must("pmactl cable host1 --plane 3"),
              AllOf(ContainsRegex("Rate +200 Gb/s \\(1X XDR\\)"), ContainsRegex("Raw BER +4.0e-07 +1.0e-08"),
                    ContainsRegex("Rx power +-1.5 dBm"), ContainsRegex("FEC margin +6 of 15")));
  for (const char* arguments : {"host1 --plane 5", "host2 --plane 1"}) {
    const Result result = cables.run(fmt::format("pmactl cable {}", arguments));
    EXPECT_EQ(result.status, 3);
    EXPECT_THAT(result.out, HasSubstr("the adapter has no plane"));
  }
  EXPECT_THAT(cables.run("pmactl cable leaf0 20 --plane 1").err, HasSubstr("leads to an adapter"));
}

TEST(Cable, OfTheLocalPortIsReadWhileThatIsNotActive) {
  SimulatedCables cables(2);
  cables.serve_smps_at("host1");
  cables.serve_smps_at("leaf0");
  cables.fabric.console(R"(Unlink "host1")");
  cables.set_port("host1", 1,
                  {{"state", 2},
                   {"reason", 2},
                   {"code", 57},
                   {"message", "Signal not detected"},
                   {"rx_uw", {0, 0, 0, 0}}});
  const Result down = cables.run("env SIM_HOST=host1 pmactl cable");
  EXPECT_EQ(down.status, 4) << down.err;
  EXPECT_THAT(down.out,
              AllOf(HasSubstr(cables.serial_at("host1", 1)), ContainsRegex("State +polling\n"),
                    ContainsRegex("Rx power +-40.0 -40.0 -40.0 -40.0 dBm\n"),
                    HasSubstr("a high bit error rate"), HasSubstr("Signal not detected (code 57)"),
                    HasSubstr("fault: host1 port 1: link is down"), Not(HasSubstr("not available"))));
  EXPECT_THAT(cables.run("env SIM_HOST=host1 pmactl cable host2").err, HasSubstr("is not active"));

  cables.fabric.plug("host1", 1, "leaf0", 2);
  cables.set_port("host1", 1, {{"state", 3}, {"code", 0}, {"rx_uw", {900, 900, 900, 900}}});
  const Result waiting = cables.run("env SIM_HOST=host1 pmactl cable");
  EXPECT_EQ(waiting.status, 4) << waiting.err;
  EXPECT_THAT(waiting.out,
              AllOf(HasSubstr("stays in init; check the subnet manager"), Not(HasSubstr("BER"))));
  EXPECT_EQ(occurrences(waiting.out, cables.serial_at("host1", 1)), 2) << waiting.out;
  EXPECT_EQ(cables.harmful_requests(), 0);
}

}  // namespace
}  // namespace lab
