#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "health/judge.hpp"
#include "unit/health/watched_port.hpp"
#include "unit/swept_fabric.hpp"

namespace pmad {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

Ports later(Ports ports, Duration span) {
  for (FabricPort& port : ports) port.counters.read_at += span;
  return ports;
}

void run_at(Ports& star, size_t cable, LinkRate rate) {
  for (const size_t end : {cable, (star.size() / 2) + cable}) {
    star[end].link = LinkInfo{PortState::active, rate, 1 << 1 | 1 << 2 | 1 << 4,
                              static_cast<uint16_t>((2 << raw(Speed::hdr)) - 1)};
  }
}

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
    Round round{star_of(1)};
    const Ports baseline = round.ports;
    FabricHistory history;
    Instant now{Time{}, host.now.wall};
    history.add_baseline(baseline, now);
    for (int step = *rc::gen::inRange(1, 8); step > 0; --step) {
      // The host is sampled without a gap, and the sweep has a round just before and just after each rise.
      const Millis pause = *rc::gen::element<Millis>(5s, 7min, 35min, 65min);
      host.idle(pause);
      const auto sweep_after = [&](Millis span) {
        now = {now.time + span, now.wall + span};
        round.ports = later(round.ports, span);
        history.add_round(round.ports, now);
      };
      sweep_after(pause);
      for (const auto& [name, count] : *any_counts) {
        host.seen.totals[name] += count;
        round.ports[1].counters.values[counter_named(name)] += count;
        if (counter_named(name) == kLinkDowns) round.ports[0].counters.values[kLinkDowns] += count;
      }
      host.sample(1ms);
      sweep_after(1ms);
    }

    const auto of_check =
        judge_host_port({"hca1", 1}, host.history, {.thresholds = thresholds}, start, host.now);
    const auto cables = judge_cables(round.ports, {}, history, {thresholds, nullptr, &baseline}, now.wall);
    RC_ASSERT(essence_of(of_check) ==
              (cables.empty() ? std::set<Essence>() : essence_of(cables[0].findings)));
  }));
}

TEST(FabricVerdict, ALinkIsDegradedBesideItsLikeAndManySlowLinksAreOneNote) {
  Ports ports = star_of(40);
  for (size_t cable = 0; cable < 40; ++cable) run_at(ports, cable, {2, Speed::hdr});
  EXPECT_THAT(table_of(ports),
              testing::MatchesRegex("[^\n]*\n\\(slow\\) [^(]*2X HDR on 40 like links[^(]*no fault\n"));
  for (size_t cable = 0; cable < 40; ++cable) run_at(ports, cable, {4, cable < 10 ? Speed::edr : Speed::hdr});
  EXPECT_THAT(table_of(ports),
              testing::MatchesRegex(
                  "[^\n]*\n\\(slow\\) [^(]*4X EDR on 10 like links, most are 4X HDR\n[^(]*no fault\n"));
  for (size_t cable = 1; cable < 10; ++cable) run_at(ports, cable, {4, Speed::hdr});
  EXPECT_THAT(table_of(ports),
              ContainsRegex("degraded +leaf port 1 [^(]*4X EDR, like links are 4X HDR\n[^(]*1 fault"));
}

TEST(FabricVerdict, AHostWhoseCountersBeganAgainHasRestarted) {
  Ports before = star_of(1);
  before[1].counters.set(kXmitData, 1'000'000'000);
  before[1].counters.set(kLinkDowns, 4);
  Ports after = later(before, 10min);
  after[0].counters.set(kLinkDowns, 2);
  after[1].counters.set(kLinkDowns, 1);
  EXPECT_THAT(table_of(after, {.since = &before}), HasSubstr("1 new fault"))
      << "only its errors were cleared";
  after[1].counters.set(kXmitData, 500);
  EXPECT_THAT(table_of(after, {.since = &before}), ContainsRegex("\\(restarted\\) .*no new fault"));
}

TEST(FabricVerdict, APortThatDoesNotContinueItsBaselineIsUndated) {
  const Ports before = star_of(1);
  Ports after = later(before, 10min);
  after[1].pmad = std::make_shared<PmadFacts>();
  after[1].counters.set(kLinkDowns, 3);
  after[1].counters.set(kRcvErrors, 300);
  after[1].counters.set(kRcvData, 1'000'000'000'000'000);
  EXPECT_THAT(table_of(after, {.since = &before}),
              ContainsRegex("PortRcvErrors 300.*no new fault;.*undated"));
  after[1].counters.set(kRcvData, 0);
  EXPECT_THAT(table_of(after, {.since = &before}), HasSubstr(": 1 fault;"));
}

TEST(FabricVerdict, AFaultEndsWhenTheCableHasBeenGoodForAnHour) {
  Round round{star_of(2)};
  round.ports[0].counters.set(kRcvErrors, 9035);
  FabricHistory history;
  Instant now{Time{}, WallTime{1'772'359'200s}};
  const auto faults_after = [&](Millis span) {
    now = {now.time + span, now.wall + span};
    round.ports = later(round.ports, span);
    history.add_round(round.ports, now);
    const auto cables = judge_cables(round.ports, {}, history, {}, now.wall);
    EXPECT_EQ(std::ranges::count(cables, Severity::unknown, &CableFinding::severity), 0);
    return std::ranges::count_if(cables, &CableFinding::is_fault);
  };
  EXPECT_EQ(faults_after(0s), 1);
  for (int minute = 1; minute < 200; ++minute) {
    // Four errors a minute pass the limit of ten in the third minute.
    if (minute >= 100 && minute < 110) round.ports[1].counters.values[kRcvErrors] += 4;
    EXPECT_EQ(faults_after(1min), minute <= 60 || (minute >= 102 && minute < 169) ? 1 : 0) << minute;
  }
}

TEST(FabricVerdict, UncorrectableBlocksAreJudgedAsSymbolErrors) {
  Ports before = star_of(1);
  before[0].details = {{find_detail("PortFECUncorrectableBlockCtr"), 5000}};
  Ports after = later(before, 10min);
  after[0].details[0].value += 120;
  EXPECT_THAT(table_of(after, {.since = &before}), HasSubstr("no new fault"));
  ++after[0].details[0].value;
  EXPECT_THAT(table_of(after, {.since = &before}),
              ContainsRegex("\\+121 uncorrectable FEC blocks\n.*1 new fault"));
  EXPECT_THAT(table_of(after, {{{"SymbolErrorCounter", kSuppressed}}, nullptr, &before}),
              Not(HasSubstr("FEC")));
}

TEST(FabricVerdict, NotesFillOneScreenAndPushOutNoStuckCounter) {
  const Ports before = star_of(250, std::string(64, 'x'));
  Ports after = later(before, 10s);
  for (size_t cable = 0; cable < 250; ++cable) {
    const std::array counters{kSymbolErrors, kXmitDiscards, kLinkDowns, kXmitWait, kVl15Dropped};
    const std::array<uint64_t, 5> counts{3, 900, 1, UINT32_MAX, UINT16_MAX};
    after[cable].counters.set(counters[cable % 5], counts[cable % 5], cable % 5 > 2 ? counts[cable % 5] : 0);
  }
  EXPECT_LE(std::ranges::count(table_of(after, {.since = &before}), '\n'), 24);

  Ports stuck_before = before;
  for (Ports* ports : {&stuck_before, &after})
    (*ports)[248].counters.set(kSymbolErrors, UINT16_MAX, UINT16_MAX);
  EXPECT_THAT(
      table_of(after, {.since = &stuck_before}),
      ContainsRegex("leaf port 249[^(]*SymbolErrorCounter \\(saturated\\).*1 cable cannot be judged"));
}

}  // namespace
}  // namespace pmad
