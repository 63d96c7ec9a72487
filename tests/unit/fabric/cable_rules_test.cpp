// What a sweep says of single cables.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <nlohmann/json.hpp>
#include <optional>
#include <set>
#include <sstream>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "json/json.hpp"
#include "judge/finding_text.hpp"
#include "render/cable_rows.hpp"
#include "saved/json_baseline.hpp"
#include "subnet/verdicts.hpp"
#include "unit/fabric/test_fabric.hpp"
#include "unit/health/watched_port.hpp"

namespace pmad {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::MatchesRegex;
using testing::Not;

constexpr const char* kGpu1 = "gpu1 mlx5_0";

class Cables : public testing::Test, public TestFabric {};

using Essence =
    std::tuple<FindingKind, Severity, std::string, std::optional<uint64_t>, std::optional<uint64_t>>;

std::set<Essence> essence_of(const std::vector<Finding>& findings) {
  std::set<Essence> all;
  for (const Finding& finding : findings)
    all.emplace(finding.kind, finding.severity, finding.counter, finding.count, finding.threshold);
  return all;
}

TEST(OneJudge, CheckAndSweepGiveTheSameFindingsForTheSameCounts) {
  EXPECT_TRUE(rc::check([] {
    const auto any_count = rc::gen::element<uint64_t>(0, 1, 2, 10, 11, 120, 121, 9035);
    const auto any_counter = rc::gen::map(rc::gen::elementOf(names_of(kErrorGroup)),
                                          [](std::string_view name) { return std::string(name); });
    using CountsByName = std::map<std::string, uint64_t>;
    const auto any_counts = rc::gen::mapcat(rc::gen::inRange<size_t>(0, 4), [&](size_t size) {
      return rc::gen::container<CountsByName>(size, any_counter, any_count);
    });
    const CountsByName limits = *any_counts;
    const Thresholds thresholds(limits.begin(), limits.end());

    WatchedPort host;
    for (const std::string_view name : names_of(kErrorGroup)) host.seen.totals[std::string(name)] += 0;
    host.sample();
    const Time start = host.now.time;
    TestFabric fabric;
    fabric.star(1).settings.thresholds = thresholds;
    fabric.take_baseline();
    Report report;
    for (int step = *rc::gen::inRange(1, 8); step > 0; --step) {
      // The host is sampled without a gap, and the sweep has a round just before and just after each rise.
      fabric.interval = *rc::gen::element<Millis>(5s, 7min, 35min, 65min);
      host.idle(fabric.interval);
      fabric.round();
      for (const auto& [name, count] : *any_counts) {
        host.seen.totals[name] += count;
        fabric.counter(kGpu1, 1, counter_named(name)) += count;
        if (counter_named(name) == kLinkDowns) fabric.counter("leaf", 1, kLinkDowns) += count;
      }
      host.sample(fabric.interval = 1ms);
      report = fabric.round();
    }
    const auto of_check =
        judge_host_port({"hca1", 1}, host.history, {.thresholds = thresholds}, start, host.now);
    RC_ASSERT(essence_of(of_check) ==
              (report.subjects.empty() ? std::set<Essence>() : essence_of(report.subjects[0].findings())));
  }));
}

TEST_F(Cables, ALinkIsDegradedBesideItsLikeAndManySlowLinksAreOneNote) {
  star(40);
  const auto table_at = [&](const std::function<LinkRate(int)>& rate_of) {
    for (uint8_t cable = 1; cable <= 40; ++cable)
      set_link({"leaf", cable},
               {PortState::active, rate_of(cable), 1 << 1 | 1 << 2 | 1 << 4, (2 << raw(Speed::hdr)) - 1});
    restart();
    return sweep_table();
  };
  EXPECT_THAT(table_at([](int) { return LinkRate{2, Speed::hdr}; }),
              MatchesRegex("[^\n]*\n\\(slow\\) [^\n]*2X HDR\\) on 40 like links[^\n]*\n[^\n]*no fault\n"));
  EXPECT_THAT(
      table_at([](int cable) { return LinkRate{4, cable <= 10 ? Speed::edr : Speed::hdr}; }),
      MatchesRegex("[^\n]*\n\\(slow\\) [^\n]*4X EDR\\) on 10 like links, most are 200\n[^\n]*no fault\n"));
  EXPECT_THAT(
      table_at([](int cable) { return LinkRate{4, cable == 1 ? Speed::edr : Speed::hdr}; }),
      ContainsRegex(
          "degraded  leaf port 1 [^\n]*runs at 100 Gb/s \\(4X EDR\\), like links are 200\n[^\n]*1 fault"));
}

TEST_F(Cables, AHostWhoseCountersBeganAgainHasRestarted) {
  star(1).counter(kGpu1, 1, kXmitData) = 1'000'000'000;
  counter(kGpu1, 1, kLinkDowns) = 4;
  take_baseline();
  counter("leaf", 1, kLinkDowns) = 2;
  counter(kGpu1, 1, kLinkDowns) = 1;
  EXPECT_THAT(sweep_table(), HasSubstr("1 new fault")) << "only its errors were cleared";
  restart();
  counter(kGpu1, 1, kXmitData) = 500;
  EXPECT_THAT(sweep_table(), ContainsRegex("\\(restarted\\) .*no new fault"));
}

TEST_F(Cables, APortThatDoesNotContinueItsBaselineIsUndated) {
  star(1).take_baseline();
  port(kGpu1).pmad = std::make_shared<PmadFacts>();
  counter(kGpu1, 1, kLinkDowns) = 3;
  counter(kGpu1, 1, kRcvErrors) = 300;
  counter(kGpu1, 1, kRcvData) = 1'000'000'000'000'000;
  EXPECT_THAT(sweep_table(), ContainsRegex("PortRcvErrors 300.*no new fault;.*undated"));
  restart();
  counter(kGpu1, 1, kRcvData) = 0;
  EXPECT_THAT(sweep_table(), HasSubstr(": 1 fault;"));
}

TEST_F(Cables, NothingIsCountedFromOneAgentToAnother) {
  star(1).round();
  port(kGpu1).pmad = std::make_shared<PmadFacts>();
  counter(kGpu1, 1, kSymbolErrors) = 5;
  counter("leaf", 1, kLinkDowns) = 1;
  const std::string table = sweep_table();
  EXPECT_THAT(table, HasSubstr("SymbolErrorCounter 5\n"));
  EXPECT_THAT(table, HasSubstr("1 cable cannot be judged")) << "the host may have counted that link-down too";
}

TEST_F(Cables, AFaultEndsWhenTheCableHasBeenGoodForAnHour) {
  star(2).counter("leaf", 1, kRcvErrors) = 9035;
  for (int minute = 0; minute < 200; ++minute) {
    // Four errors a minute pass the limit of ten in the third minute.
    if (minute >= 100 && minute < 110) counter("leaf", 2, kRcvErrors) += 4;
    const Report report = round();
    EXPECT_TRUE(report.is_complete());
    EXPECT_EQ(report.faults(), minute <= 60 || (minute >= 102 && minute < 169) ? 1 : 0) << minute;
  }
}

TEST_F(Cables, UncorrectableBlocksAreJudgedAsSymbolErrors) {
  Details& details = star(1).port("leaf").details = {{find_detail("PortFECUncorrectableBlockCtr"), 5000}};
  take_baseline();
  details[0].value += 120;
  EXPECT_THAT(sweep_table(), HasSubstr("no new fault"));
  ++details[0].value;
  EXPECT_THAT(sweep_table(), ContainsRegex("\\+121 uncorrectable FEC blocks within an hour\n.*1 new fault"));
  settings.thresholds["SymbolErrorCounter"] = kSuppressed;
  restart();
  EXPECT_THAT(sweep_table(), Not(HasSubstr("FEC")));
}

TEST_F(Cables, NotesFillOneScreenAndPushOutNoStuckCounter) {
  star(250).round();
  take_baseline();
  for (uint8_t cable = 1; cable <= 250; ++cable) {
    const std::array counters{kSymbolErrors, kXmitDiscards, kLinkDowns, kXmitWait, kVl15Dropped};
    const std::array<uint64_t, 5> counts{3, 900, 1, UINT32_MAX, UINT16_MAX};
    rename(fmt::format("gpu{} mlx5_0", cable), fmt::format("{:x<60} mlx5", cable));
    if (counters[cable % 5] == kLinkDowns) counter(fmt::format("gpu{} mlx5_0", cable), 1, kRcvData) = 0;
    port("leaf", cable)
        .counters.set(counters[cable % 5], counts[cable % 5], cable % 5 > 2 ? counts[cable % 5] : 0);
  }
  EXPECT_LE(std::ranges::count(whole_table(), '\n'), 24);
  port("leaf", 249).counters.set(kSymbolErrors, UINT16_MAX, UINT16_MAX);
  take_baseline();
  EXPECT_THAT(sweep_table(),
              ContainsRegex("leaf port 249[^\n]*SymbolErrorCounter is saturated.*1 cable cannot be judged"));
}

TEST_F(Cables, CongestionIsAShareOfTimeAndAFaultOnlyByThreshold) {
  interval = 2s;
  star(2).round();
  const auto wait = [&] {
    counter("leaf", 1, kXmitWait) += 1'250'000'000;  // 0.32 ns each
    counter("leaf", 1, kXmitData) += 7'500'000'000;
    counter("leaf", 2, kXmitWait) += 1'000'000;
    counter("gpu2 mlx5_0", 1, kXmitWait) += 1'000'000;
    return sweep_table();
  };
  const std::string table = wait();
  EXPECT_THAT(table,
              ContainsRegex("\\(congested\\) leaf port 1 [^(]* PortXmitWait 20% of the time,\\s+load 60%"));
  EXPECT_THAT(table, ContainsRegex("\\(congested\\) gpu2 [^(]* PortXmitWait at 500 k/s,\\s+load 0%\n"))
      << "no tick is known";
  EXPECT_THAT(table, HasSubstr("no fault"));
  settings.thresholds["PortXmitWait"] = 1'000'000;
  take_baseline();
  EXPECT_THAT(wait(), HasSubstr("1 new fault"));
}

TEST_F(Cables, ABaselineOfTheFirstReleaseHidesWhatIsOld) {
  const std::string leaf =
      R"("guid":"0xb8599f0300a1b201","node_guid":"0xb8599f0300a1b201","node":"leaf","lid":3,)";
  const std::string last =
      R"({"complete":true,"seconds":0.1,"missing":[],"ports":[{)" + leaf +
      R"("port":1,"peer":null,"counters":{"PortRcvErrors":4,"SymbolErrorCounter":9,"PortXmitData":1}},{)" +
      leaf +
      R"("port":2,"peer":{"guid":"0x999","port":1,"node_guid":"0x999","node":"gone"},"counters":{}}]})";
  settings.baseline = parse_json_baseline(R"({"complete":true,"missing":[],"ports":[]})"
                                          "\r\n" +
                                              last + "\r\n",
                                          "old", now());
  star(1).counter("leaf", 1, kRcvErrors) = 17;
  counter("leaf", 1, kSymbolErrors) = 9;
  EXPECT_THAT(sweep_table(), MatchesRegex("[^\n]*\ndown  leaf port 2  gone port 1  link is down\n"
                                          "errors  leaf port 1  gpu1 mlx5_0 port 1  PortRcvErrors \\+13\n"
                                          "41 of 41 ports read: 2 new faults\n"));
  const Report report = round();
  EXPECT_EQ(change_since(report.baseline, report.snapshot->ports[1]).value_or(Change{}).per_second(kXmitData),
            std::nullopt)
      << "it has no time";
  for (const std::string& bad : {std::string(), std::string("[]"), std::string(R"({"ports":[]})"),
                                 last.substr(0, 150), std::string(100'000, '[')}) {
    EXPECT_THAT([&] { parse_json_baseline(bad, "old", {}); },
                testing::ThrowsMessage<std::runtime_error>(HasSubstr("old is not")));
  }
}

TEST(JsonBaseline, KeepsNodesWhoseGuidIsZeroAndDropsPeersOfAPlan) {
  const auto leaf = [](int port) {
    return Json{{"guid", "0xb8599f0300a1b201"},
                {"node_guid", "0xb8599f0300a1b201"},
                {"node", "leaf"},
                {"port", port}};
  };
  const auto host = [](const char* name) {
    return Json{{"guid", nullptr}, {"node_guid", nullptr}, {"node", name}, {"port", 1}};
  };
  const auto cabled = [](Json end, const Json& peer) {
    end["peer"] = peer;
    return end;
  };
  const Json entries =
      Json::array({cabled(host("gpu1 mlx5_0"), leaf(1)), cabled(host("gpu2 mlx5_0"), nullptr),
                   cabled(leaf(1), host("gpu1 mlx5_0")), cabled(leaf(3), host("gpu9 mlx5_0"))});
  std::vector<std::string> cables;
  for (const Port& port :
       parse_json_baseline(Json{{"complete", true}, {"ports", entries}}.dump(), "old", {}).ports)
    cables.push_back(port.self.node->name + " - " + (port.peer ? port.peer->node->name : "none"));
  EXPECT_THAT(cables, testing::ElementsAre("gpu1 mlx5_0 - leaf", "gpu2 mlx5_0 - none", "leaf - gpu1 mlx5_0",
                                           "leaf - none"));
}

TEST_F(Cables, AMovedCableIsNotDownAndAReplacedHostIsNotMissing) {
  star(3).round();
  cable({kGpu1, 1}, {"leaf", 2});
  EXPECT_THAT(sweep_table(), testing::EndsWith("\n42 of 42 ports read: no fault\n"));
}

TEST_F(Cables, WhileDiscoveryFailsALinkStaysAsItWasLastSeen) {
  star(2).round();
  unplug("leaf", 2);
  EXPECT_THAT(run_for(1min), testing::ElementsAre("leaf port 2: link is down"));
  why_not_discovered = "QP0 is out of reach";
  EXPECT_THAT(run_for(2h), testing::ElementsAre("leaf port 2: link is down"));
  EXPECT_FALSE(round().is_complete());
}

TEST_F(Cables, FitEightyColumnsAndTellNamesakesApart) {
  star(2).rename(kGpu1, std::string(64, 'x')).rename("gpu2 mlx5_0", std::string(64, 'x'));
  for (const auto& [name, number] :
       std::vector<End>{{kGpu1, 1}, {"gpu2 mlx5_0", 1}, {"leaf", 1}, {"leaf", 2}})
    port(name, number).counters.values.fill(UINT64_MAX / 2);
  const std::string table = whole_table();
  EXPECT_THAT(table, HasSubstr("xx... 0xb8599f0300a1b202 port 1"));
  std::istringstream lines(table);
  for (std::string line; std::getline(lines, line);) EXPECT_LE(line.size(), 80) << line;
}

TEST(CableRows, NamesWithAccentsKeepTheColumns) {
  std::string table;
  write_cable_rows({{"down", "nœud-é", "a", {"x"}}, {"down", "node-e", "b", {"y"}}},
                   [&](std::string_view line) { table += line; });
  EXPECT_EQ(table, "down        nœud-é  a  x\ndown        node-e  b  y\n");
}

TEST_F(Cables, AHostsVerdictIsToldOnceAndStandsInForItsCounts) {
  star(2);
  for (const int rail : {0, 1}) {
    const std::string adapter = fmt::format("gpu{} mlx5_0", rail + 1);
    port(adapter).pmad = std::make_shared<PmadFacts>(PmadFacts{1, "gpu", fmt::format("mlx5_{}/1", rail)});
    counter(adapter, 1, kSymbolErrors) = 500;
    verdicts[ref(adapter)] = {{.kind = "link_down"_kind,
                               .severity = Severity::fault,
                               .port = "mlx5_1/1",
                               .host_text = "link went down"},
                              {.kind = "not_active"_kind,
                               .severity = Severity::fault,
                               .port = "mlx5_2/1",
                               .host_text = "link is down"}};
  }
  share_out_verdicts(read({}).ports, verdicts);
  EXPECT_THAT(sweep_table(),
              MatchesRegex("[^\n]*\nunhealthy  gpu1 mlx5_0 port 1  leaf port 1  mlx5_2/1: link is down\n"
                           "unhealthy  gpu2 mlx5_0 port 1  leaf port 2  link went down\n.*2 faults\n"));
}

TEST_F(Cables, AHostsVerdictDoesNotHideFecBlocksWhichItCannotRead) {
  Details& details = star(1).port(kGpu1).details = {{find_detail("PortFECUncorrectableBlockCtr"), 0}};
  run_at({kGpu1, 1}, {4, Speed::edr});
  take_baseline();
  details[0].value = 500;
  verdicts[ref(kGpu1)] = {};
  EXPECT_THAT(run_for(1min), testing::ElementsAre(HasSubstr("+500 uncorrectable FEC blocks")));
}

TEST(FindingKinds, EachRowHasAWordingThatCanBeFilledIn) {
  std::set<const KindRow*> reached;
  for (const KindRow& row : kFindingKinds) {
    for (const Finding& shape : std::vector<Finding>{{.severity = Severity::note},
                                                     {.severity = Severity::warning},
                                                     {.severity = Severity::fault},
                                                     {.state = LinkState::down},
                                                     {.has_restarted = true},
                                                     {.counter = "VL15Dropped"},
                                                     {.counter = "max_retry_exceeded"},
                                                     {.counter = "PortRcvRemotePhysicalErrors"},
                                                     {.dating = Dating::undated}}) {
      Finding finding = shape;
      finding.kind = FindingKind::named(row.name).value_or(finding.kind);
      finding.count = 2;
      finding.detail = "{why}";
      EXPECT_THAT(finding_text(finding), Not(testing::IsEmpty())) << row.name;
      reached.insert(&finding.row());
    }
  }
  EXPECT_EQ(reached.size(), kFindingKinds.size());
}

}  // namespace
}  // namespace pmad
