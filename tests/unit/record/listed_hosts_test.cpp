// A list of RoCE hosts, swept and recorded on an injected clock. Each host has the daemon's histories and
// judge.
#include <nlohmann/json.hpp>

#include "harness/whole_numbers.hpp"
#include "json/finding_json.hpp"
#include "subnet/verdicts.hpp"
#include "unit/health/roce_port.hpp"
#include "unit/record/recorded_tree.hpp"

namespace pmad {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class HostList : public Source {
 public:
  using RailOfHost = std::pair<std::string, size_t>;

  HostList(int host_count, size_t rail_count) {
    for (int host = 1; host <= host_count; ++host) {
      const std::string name = fmt::format("gpu{:03}", host);
      hosts[name].resize(rail_count);
      entries[name] = {name, 0};
    }
  }

  Instant now() override { return clock; }

  FabricSnapshot read(const Ports& /*known*/) override {
    FabricSnapshot round{.began = clock.time, .through_pmad = true};
    for (const auto& [entry, place] : entries) {
      const RocePort& rail = hosts.at(place.first).at(place.second);
      Port& port = round.ports.emplace_back(Port{.self = listed_port(entry, {})});
      if (silent.contains(place.first) || !rail.history.link.value_or(Link{}).is_active()) {
        port.error = "no answer";
        continue;
      }
      port.pmad = std::make_shared<PmadFacts>(
          PmadFacts{rail.seen.totals_id, place.first, fmt::format("mlx5_{}/1", place.second)});
      port.counters.read_at = clock.time;
      port.counters.set(kRcvData, words);
      port.counters.set(kRcvErrors, rail.seen.totals.at("PortRcvErrors"));
    }
    sort_ports(round.ports);
    return round;
  }

  void ask_hosts(FabricSnapshot& round, const ListedHosts* followed) override {
    for (Port& port : round.ports) {
      if (!port.pmad) continue;
      const Verdict verdict =
          give_verdict({start_of_next_verdict(port.self, followed != nullptr ? *followed : ListedHosts())},
                       evidence_of(port.pmad->host));
      PmadFacts facts = *port.pmad;
      facts.judged_until = verdict.until;
      for (const PortSummary& rail : verdict.ports)
        facts.rails.push_back({rail.port, rail.model, rail.setup});
      port.pmad = std::make_shared<PmadFacts>(facts);
      std::vector<Finding>& findings = round.verdicts[port.self];
      for (const Finding& finding : verdict.findings) findings.push_back(read_finding(finding_json(finding)));
    }
    share_out_verdicts(round.ports, round.verdicts);
    keep_rails_once(round.ports);
  }

  // Each minute ends with a sample of every rail, and then a round.
  Report run_for(Millis span) {
    Report report;
    for (; span > 0s; span -= 1min) {
      clock = {clock.time + 1min, clock.wall + 1min};
      for (auto& [name, rails] : hosts) {
        for (RocePort& rail : rails) rail.count_each_minute(clock.wall - rail.now.wall);
      }
      if (!sweep)
        sweep.emplace(*this,
                      SweepSettings{.interval = 1min, .record = record, .zone = utc, .warn = [](auto& text) {
                                      ADD_FAILURE() << text;
                                    }});
      report = sweep->next_round();
    }
    return report;
  }

  // The window counts from the first sample.
  std::string explained(const std::vector<std::string>& names, Millis since, Millis until) const {
    const Database database = open_record_to_read(folder / "hosts.db");
    RecordReader reader(database);
    return RecordedTree::text_of(
        assess(reader, {{start + since, start + until}, RecordedTree::hosts(names), {}, false, utc}));
  }

  std::map<std::string, std::vector<RocePort>> hosts;
  std::map<std::string, RailOfHost> entries;
  std::set<std::string> silent;
  uint64_t words = 0;
  Instant clock = RocePort().now;
  const WallTime start = clock.wall;
  lab::TempDir folder;
  std::optional<RecordFile> record = RecordFile{folder / "hosts.db"};
  std::optional<Sweep> sweep;

 private:
  Evidence evidence_of(const std::string& host) const {
    Evidence evidence{hosts.at(host).front().now};
    for (const RocePort& rail : hosts.at(host))
      evidence.watched.push_back(rail.as_rail(fmt::format("mlx5_{}", evidence.watched.size())));
    return evidence;
  }
};

std::string table_of(const Report& report) {
  return TestFabric::collect([&](const TextSink& sink) { write_sweep_table(report, false, sink); });
}

TEST(ListedHosts, TheFewThatDifferAreNamedAndAStorageRailIsNotOdd) {
  HostList list(100, 2);
  list.record.reset();
  for (auto& [name, rails] : list.hosts) rails[1].interface.setup[SetupItem::pfc] = "off";
  for (const char* host : {"gpu017", "gpu093"}) {
    for (RocePort& rail : list.hosts[host]) rail.interface.setup[SetupItem::mtu] = "1500";
  }
  list.hosts["gpu040"][1].interface.setup[SetupItem::ipv4_gid] = "5";
  for (int host = 50; host < 80; ++host)
    list.hosts[fmt::format("gpu{:03}", host)][0].interface.setup[SetupItem::fec] = "LLRS";
  list.entries["gpu017-b"] = {"gpu017", 1};
  EXPECT_EQ(table_of(list.run_for(1min)),
            "            PORT          HOST  CAUSE\n"
            "(odd)       gpu040        -     IPv4 GID index 5 on mlx5_1/1, 99 others have 3\n"
            "(odd)       gpu[017,093]  -     MTU 1500, 98 others have 9000\n"
            "101 of 101 ports read, 101 through pmad: no fault\n");
}

TEST(ListedHosts, CountsAreAddedUpAndDatedByTheirRoundsThroughARestartOfTheRecorder) {
  HostList list(3, 2);
  list.run_for(10min);
  RocePort& bad = list.hosts["gpu002"][0];
  for (int round = 0; round < 3; ++round) {
    bad.seen.totals["PortRcvErrors"] += 200;
    list.run_for(1min);
    list.sweep.reset();
  }
  list.run_for(2h);
  list.hosts["gpu003"][1].interface.counts["PauseStorms"] += 1;
  list.run_for(5min);
  EXPECT_THAT(list.explained({"gpu002"}, 5min, 30min),
              AllOf(StartsWith("10:10-10:13  gpu002  PortRcvErrors +600  a host's own cable\n"),
                    HasSubstr("\n1 fault on 1 listed port of the hosts; the RoCE switches were not seen; all "
                              "of the time was recorded\n")));
  EXPECT_THAT(list.explained({"gpu002"}, 2min, 10min), StartsWith("no fault"));
  EXPECT_THAT(list.explained({"gpu001", "gpu002", "gpu003"}, 13min, 2h),
              StartsWith("no fault on 3 listed ports"));
  EXPECT_THAT(list.explained({"gpu003"}, 2h, 138min),
              StartsWith("12:13-12:14  gpu003  mlx5_1/1: had a pause storm"));
}

TEST(ListedHosts, ErrorsStayAFaultUntilTrafficShowsThemGone) {
  HostList list(2, 1);
  list.run_for(5min);
  list.hosts["gpu002"][0].interface.counts["UncorrectableFECBlocks"] += 500;
  EXPECT_THAT(table_of(list.run_for(3h)),
              AllOf(HasSubstr("+500 uncorrectable FEC blocks"), HasSubstr(": 1 fault")));
  list.words += TestFabric::kWordsOfATerabyte;
  EXPECT_THAT(table_of(list.run_for(2min)), HasSubstr(": no fault"));
}

TEST(ListedHosts, ADeadRailIsToldOnceByAnotherEntryOfItsHost) {
  HostList list(2, 2);
  list.entries["gpu002-b"] = {"gpu002", 1};
  list.run_for(5min);
  RocePort& rail = list.hosts["gpu002"][1];
  const std::optional<Link> active = std::exchange(rail.seen.link, kDownLink);
  rail.interface.down_reason = "no cable";
  rail.read(0s);
  rail.pass(5s);
  list.run_for(30min);
  list.sweep.reset();
  EXPECT_THAT(table_of(list.run_for(2h)),
              testing::ContainsRegex("down +gpu002-b +- +link is down \\(no cable\\)"));
  rail.seen.link = active;
  rail.interface.down_reason.clear();
  list.run_for(10min);
  EXPECT_THAT(
      list.explained({"gpu002"}, 1h, 70min),
      AllOf(HasSubstr("gpu002-b (gpu002)  link was down (no cable)"), lab::has_whole("\n1 fault on 2")));
  EXPECT_THAT(list.explained({"gpu002"}, 2min, 165min), lab::has_whole("\n1 fault on 2"));
  EXPECT_THAT(list.explained({"gpu002"}, 157min, 165min), StartsWith("no fault"));
}

TEST(ListedHosts, ASilentHostIsUnknownUntilItSaysWhatHappened) {
  HostList list(2, 1);
  list.run_for(5min);
  list.silent = {"gpu002"};
  list.run_for(1h);
  list.hosts["gpu002"][0].seen.totals["LinkDownedCounter"] += 1;
  list.run_for(1h);
  EXPECT_THAT(list.explained({"gpu002"}, 1h, 2h), HasSubstr("gpu002: not read for part of the time"));
  list.silent.clear();
  list.run_for(2min);
  EXPECT_THAT(list.explained({"gpu002"}, 1h, 2h), StartsWith("11:04-11:05  gpu002  link went down"));
  EXPECT_THAT(list.explained({"gpu002"}, 10min, 1h),
              AllOf(HasSubstr("no fault"), HasSubstr("1 link cannot be judged")));
  EXPECT_THAT(list.explained({"gpu001"}, 10min, 2h), Not(HasSubstr("cannot be judged")));
}

TEST(ListedHosts, ARestartAndATimeOffTheListAreNotPassedOver) {
  HostList list(2, 1);
  list.entries.erase("gpu002");
  list.run_for(10min);
  list.entries["gpu002"] = {"gpu002", 0};
  list.run_for(10min);
  list.hosts["gpu001"][0].reboot(Stop::orderly, 0s);
  list.run_for(10min);
  EXPECT_THAT(list.explained({"gpu002"}, 5min, 15min), HasSubstr("not read for part of the time"));
  EXPECT_THAT(list.explained({"gpu001"}, 15min, 25min), StartsWith("10:20-10:21  gpu001  restarted"));
  EXPECT_THAT(list.explained({}, 2min, 30min),
              AllOf(HasSubstr("gpu001 restarted"), lab::has_whole("\nno fault on 2"),
                    Not(HasSubstr("cannot be judged"))));
}

TEST(ListedHosts, TheRecordOfASubnetIsNotTheirs) {
  HostList list(2, 1);
  list.run_for(1min);
  list.sweep.reset();
  RecordedTree subnet;
  subnet.file = list.folder / "hosts.db";
  subnet.start_recording();
  subnet.run_for(1min);
  EXPECT_THAT(subnet.warnings, testing::ElementsAre(HasSubstr("is the record of another fabric")));
}

}  // namespace
}  // namespace pmad
