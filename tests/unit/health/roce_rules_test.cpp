// The rules for a RoCE port's interface, its bond and its set-up.
#include "harness/whole_numbers.hpp"
#include "unit/health/roce_port.hpp"

namespace pmad {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

std::string details_of(const WatchedPort& port) {
  return verdict_details(give_verdict({}, port.evidence()), utc);
}

TEST(RoceRules, PausesAreNotesUntilTheyFillMostOfAQuarterOfAnHour) {
  RocePort port;
  port.count_each_minute(1h, {{"RcvPauses[3]", 9000}, {"RcvPauseMicroseconds[3]", 29'000'000}});
  EXPECT_THAT(port.check(), StartsWith("OK"));
  EXPECT_THAT(details_of(port),
              HasSubstr("was paused by the switch 135000 times on priority 3, 48% of 15 min"));
  EXPECT_THAT(port.check(10s), StartsWith("OK")) << "a minute's pauses are not all in its last seconds";
  EXPECT_EQ(give_verdict({}, port.evidence()).ports.at(0).errors, 0);

  port.count_each_minute(9min, {{"XmitPauses[3]", 10}, {"XmitPauseMicroseconds[3]", 60'000'000}});
  EXPECT_THAT(port.check(), StartsWith("WARNING: hca1/1 paused the switch for 60% of 15 min on priority 3"));
  port.count_each_minute(5h);
  EXPECT_THAT(port.check(), StartsWith("OK"));
  EXPECT_THAT(port.check(6h), StartsWith("WARNING: hca1/1 paused the switch for 60% of 15 min"));
  EXPECT_THAT(port.check(6h, {.thresholds = {{"XmitPauses", kSuppressed}}}), StartsWith("OK"));
  EXPECT_THAT(port.check(6h, {.thresholds = {{"XmitPauses", 89}}}),
              StartsWith("UNHEALTHY: hca1/1 paused the switch 90 times"));
  EXPECT_EQ(list_events({6h}, port.evidence()).events.size(), 4) << "each burst is one line";
}

TEST(RoceRules, AWindowThatEndsBetweenTwoReadingsIsNotOkIfTheSecondFindsAStorm) {
  RocePort port;
  port.count_each_minute(10min);
  const WallTime last_reading = port.now.wall;
  port.count_each_minute(1min, {{"PauseStorms", 1}, {"LosslessDiscards[3]", 12}});
  port.count_each_minute(10min);
  EXPECT_THAT(port.check_between(last_reading - 5min, last_reading), StartsWith("OK"));
  EXPECT_THAT(port.check_between(last_reading - 5min, last_reading + 30s),
              StartsWith("UNKNOWN: hca1/1 had a pause storm"));
  EXPECT_EQ(port.check(last_reading + 30s), "UNHEALTHY: hca1/1 had a pause storm at 10:11:00 (+1 more)");
  EXPECT_THAT(details_of(port), HasSubstr("dropped 12 packets on priority 3 despite PFC"));
  EXPECT_THAT(port.check(last_reading + 1min), StartsWith("OK"));
  port.count_each_minute(1min, {{"PauseStormWarnings", 2}});
  EXPECT_THAT(port.check(2min), StartsWith("WARNING: hca1/1 came close to a pause storm 2 times"));
}

TEST(RoceRules, FecIsJudgedAsOnInfiniband) {
  RocePort port;
  port.count_each_minute(1h, {{"UncorrectableFECBlocks", 2}, {"CorrectedFECBits", 600'000}});
  EXPECT_THAT(port.check(), StartsWith("OK"));
  EXPECT_THAT(details_of(port), Not(HasSubstr("raw BER")));
  port.count_each_minute(1min, {{"UncorrectableFECBlocks", 5}});
  EXPECT_THAT(port.check(), StartsWith("UNHEALTHY: hca1/1 +125 uncorrectable FEC blocks within an hour"));

  RocePort marginal;
  marginal.count_each_minute(15min, {{"CorrectedFECBits", 60'000'000}});
  EXPECT_THAT(details_of(marginal), testing::ContainsRegex("note +hca1/1 raw BER 1.0e-05 in 15 min"));
  marginal.count_each_minute(15min, {{"CorrectedFECBits", 1'800'000'000}});
  EXPECT_EQ(marginal.check(), "UNHEALTHY: hca1/1 raw BER 3.0e-04 in 15 min (limit 2.4e-04)");
}

TEST(RoceRules, ACounterThatComesGoesOrFallsCountsNothing) {
  RocePort port;
  port.interface.counts.erase("LosslessDiscards[3]");
  port.interface.counts["LosslessDiscards[4]"] = 5000;
  port.interface.counts["PauseStorms"] = 0;
  EXPECT_THAT(port.read(), IsEmpty());
  port.interface.counts["LosslessDiscards[3]"] = 2'000'000;
  EXPECT_THAT(port.read(), IsEmpty());
  port.reboot(Stop::orderly, 4min);
  port.interface.counts["PauseStorms"] = 3;
  port.interface.gid_indexes.begin()->second = 5;
  EXPECT_THAT(port.read(), IsEmpty()) << "another boot has no baseline";
}

TEST(RoceRules, WhatHappenedWhilePmadWasStoppedIsFound) {
  RocePort port;
  port.count_each_minute(10min);
  port.idle(30s);
  const WallTime began = port.now.wall;
  port.idle(10s);
  port.restart_daemon();
  ++port.interface.counts["PauseStorms"];
  port.interface.gid_indexes.begin()->second = 5;
  EXPECT_THAT(port.read(5min),
              testing::Contains("an address moved while not watched: from GID index 3 to 5"));
  EXPECT_THAT(port.check(began), AllOf(StartsWith("UNHEALTHY: hca1/1 an address moved from GID index 3 to 5"),
                                       lab::has_whole("+1")));
}

TEST(RoceRules, AnAddressThatComesBackAtAnotherIndexHasMoved) {
  RocePort port;
  const auto table = std::exchange(port.interface.gid_indexes, {});
  port.read();
  port.interface.gid_indexes = table;
  port.read();
  EXPECT_THAT(port.check(), StartsWith("OK"));
  port.interface.gid_indexes.clear();
  port.read();
  port.interface.gid_indexes = {{table.begin()->first, 7}};
  port.read();
  EXPECT_EQ(port.check(), "UNHEALTHY: hca1/1 an address moved from GID index 3 to 7 at 10:00:20");
}

TEST(RoceRules, AFewRetransmissionsAreANoteAndADeadConnectionIsSaidFirst) {
  WatchedPort port;
  port.count("req_transport_retries_exceeded", 0);
  port.count("local_ack_timeout_err", 100);
  EXPECT_THAT(port.check(), StartsWith("OK"));
  port.count("local_ack_timeout_err", 1);
  EXPECT_THAT(port.check(), lab::starts_with_whole("WARNING: hca1/1 local_ack_timeout_err +101"));
  port.count("req_transport_retries_exceeded", 2);
  EXPECT_EQ(port.check(), "WARNING: hca1/1 2 connections died after all retries, last 10:00:20 (+1 more)");
}

TEST(RoceRules, ABondsMembersAreExpectedInEveryBootUntilTheyAreForgotten) {
  RocePort port;
  port.interface.members = {{"eth0", {}}, {"eth1", {}}};
  port.interface.counts["MemberLinkDowns@eth1"] = 4;
  port.read();
  port.interface.members["eth1"].state = BondMember::State::down;
  port.read();
  port.interface.members["eth1"] = {};
  port.read();
  EXPECT_THAT(port.check(), StartsWith("OK")) << "the driver took the carrier away, and the link stayed";
  port.interface.members["eth1"] = {BondMember::State::unused, "LACP has left it out"};
  EXPECT_THAT(port.read(), ElementsAre("bond member eth1 went down: LACP has left it out"));
  EXPECT_THAT(port.check(0s),
              StartsWith("UNHEALTHY: hca1/1 bond member eth1 is down (LACP has left it out)"));

  port.history.forget(port.now.time);
  port.reboot(Stop::orderly, 4min);
  port.read();
  EXPECT_THAT(port.check(), StartsWith("OK"));
  port.interface.members["eth1"] = {};
  port.read();
  port.interface.members["eth1"].state = BondMember::State::down;
  port.read();
  EXPECT_THAT(port.check(0s), StartsWith("UNHEALTHY: hca1/1 bond member eth1 is down;"))
      << "it has worked since";
  port.interface.members.erase("eth1");
  port.reboot(Stop::orderly, 4min);
  port.read();
  EXPECT_THAT(port.check(0s), StartsWith("UNHEALTHY: hca1/1 bond has 1 of its 2 members"));
}

TEST(RoceRules, ARailIsOddOnlyAmongAMajorityOfItsModel) {
  const RocePort usual;
  RocePort odd;
  odd.interface.setup[SetupItem::pfc] = "off";
  odd.read(0s);
  const auto line_for = [&](std::vector<HostPort> rails, const Inquiry& inquiry = {}) {
    return verdict_line(give_verdict(inquiry, {usual.now, std::move(rails)}), utc);
  };
  const std::vector rails{usual.as_rail("a"), usual.as_rail("b"), odd.as_rail("c")};
  EXPECT_EQ(line_for(rails), "WARNING: c/1 PFC off, 2 like rails have 3\n");
  EXPECT_THAT(line_for(rails, {.ports = {PortPattern::parse("a").value_or(PortPattern())}}),
              StartsWith("OK"));
  EXPECT_THAT(line_for({usual.as_rail("a"), odd.as_rail("c")}), StartsWith("OK"));
  EXPECT_THAT(line_for({odd.as_rail("a"), odd.as_rail("b"), odd.as_rail("c")}), StartsWith("OK"))
      << "lossy RoCE is a choice";
  EXPECT_THAT(line_for({usual.as_rail("a"), usual.as_rail("b"), odd.as_rail("c", "BlueField-3")}),
              StartsWith("OK"));

  RocePort in_a_slower_slot;
  in_a_slower_slot.history.observe_adapter({.pcie = {{{16, 16}, PcieLink{16, 16}}}, .firmware = "28.39.1002"},
                                           usual.now.time);
  Shared<Expected>& expected = in_a_slower_slot.history.conditions.back().expected;
  Expected slower = *expected;
  slower.pcie = {{16, 16}};
  expected = slower;
  EXPECT_THAT(line_for({usual.as_rail("a"), usual.as_rail("b"), in_a_slower_slot.as_rail("c")}),
              StartsWith("OK"));
}

TEST(VerdictLine, KeepsTheFindingWholeAndDropsTheRest) {
  Verdict verdict{.findings = {{.kind = "rate"_kind,
                                .severity = Severity::fault,
                                .is_remembered = true,
                                .rate = LinkRate{4, Speed::fdr},
                                .expected = ExpectedRate{ExpectedRate::Source::earlier, 100}}}};
  const auto line_for = [&](const char* port, size_t findings) {
    verdict.findings.front().port = port;
    verdict.findings.resize(findings);
    return verdict_line(verdict, utc);
  };
  EXPECT_EQ(line_for("mlx5_0/1", 1),
            "UNHEALTHY: mlx5_0/1 runs at 56 Gb/s (4X FDR), was 100; see pmactl forget\n");
  EXPECT_EQ(line_for("mlx5_0/1", 2), "UNHEALTHY: mlx5_0/1 runs at 56 Gb/s (4X FDR), was 100 (+1 more)\n");
  verdict.findings.front().expected = ExpectedRate{ExpectedRate::Source::siblings, 100};
  EXPECT_EQ(line_for("rocep193s0f0/1", 2),
            "UNHEALTHY: rocep193s0f0/1 runs at 56 Gb/s (4X FDR), its siblings are 100 (+1)\n");
  EXPECT_EQ(line_for("roceP2p193s0f0np0/1", 2),
            "UNHEALTHY: roceP2p193s0f0np0/1 runs at 56 Gb/s, its siblings are 100 (+1)\n");
}

}  // namespace
}  // namespace pmad
