#include <fmt/format.h>
#include <gmock/gmock.h>

#include <memory>
#include <string>
#include <vector>

#include "harness/process.hpp"
#include "page/page.hpp"
#include "saved/anonymize.hpp"
#include "saved/saved_sweep.hpp"
#include "sweep/saved_source.hpp"
#include "unit/fabric/test_fabric.hpp"

namespace pmad {
namespace {

using testing::HasSubstr;
using testing::Not;

// A tree with something in every field.
class SavedSweep : public testing::Test, public TestFabric {
 protected:
  SavedSweep() {
    tree().rename("gpu5 mlx5_0", "caf\xc3\xa9\xff\\x41\x1b mlx5_0");
    settings.phy = PhyReach::all;
    settings.reads_for_audit = true;
    settings.names = {{node("spine2").guid, "secret-rack"}};
    settings.cache = read({}).ports;
    unplug("gpu6 mlx5_0").run_at({"leaf2", 4}, {2, Speed::hdr});
    silent = {"gpu4 mlx5_0"};
    port("leaf1", 3).counters.set(kSymbolErrors, UINT16_MAX, UINT16_MAX);
    port("leaf1", 3).counters.present.reset(kQp1Dropped);
    port("leaf1", 3).details = {{find_detail("PortLocalPhysicalErrors"), 7}};
    port("leaf3", 3).error = fmt::format("its LID 9 now belongs to {}, of gpu2", ref("gpu2 mlx5_0").guid);
    port("gpu2 mlx5_0").pmad = std::make_shared<PmadFacts>(PmadFacts{77, "gpu2", "mlx5_0/1"});
    verdicts[ref("gpu2 mlx5_0")] = {{.kind = "pcie"_kind,
                                     .severity = Severity::fault,
                                     .host_text = "PCIe is x8 16 GT/s, was x16 16 GT/s"}};
    const Monitor power{-12.25, Monitor::Alarms{-10.4, 6}};
    modules[{"gpu3 mlx5_0", 1}] = {
        .operation = PhyOperation{true, "Active", kActive.rate, FecMode{"RS(544,514)", 15}},
        .cable = CableModule{true,
                             "active cable",
                             "QSFP56",
                             "Mellanox",
                             "MFS1S00-H020V",
                             "MT2113FT01234",
                             20,
                             Monitor{54},
                             Monitor{3.3},
                             {power},
                             {Monitor{1.1}}},
        .last_down = LastDown{LastDown::Blame::far_end, 2, 3},
        .counts = PhyCounts{{},
                            {2h, 1'530'000'000'000'000, 200'000, 153'000, 9, {1, 2, 3, 4}},
                            PlrCounts{100, 1},
                            {{1, 5}, {13, 1}}}};
  }

  static std::string saved(const FabricSnapshot& snapshot) {
    return collect([&](const TextSink& sink) { write_saved_sweep(snapshot, sink); });
  }

  // On another host, a week later.
  static Report replayed(const std::string& text, SweepSettings given = {}) {
    SavedSource source(parse_saved_sweep(text, "saved", {Time(5min), kMidnight + (24h * 7)}));
    given.zone = utc;
    given.warn = [](const std::string& warning) { ADD_FAILURE() << warning; };
    return Sweep(source, std::move(given)).next_round();
  }

  static std::string all_outputs(const Report& report) {
    return collect([&](const TextSink& sink) {
      if (report.scope == ScopeKind::paths) return write_route_json(report, sink);
      if (report.scope == ScopeKind::cable) return write_cable_json(report, sink);
      write_sweep_table(report, true, sink);
      write_unread(report, sink);
      write_sweep_json(report, sink);
      write_sweep_csv(report, true, sink);
      write_sweep_metrics(report, sink);
      write_page(report, "", sink);
    });
  }

  static std::string refusal_of(const std::string& text) {
    try {
      replayed(text);
    } catch (const std::runtime_error& error) {
      return error.what();
    }
    return "it was read";
  }
};

TEST_F(SavedSweep, SaysWhatWasSaidLive) {
  const Report live = round();
  const std::string text = saved(*live.snapshot);
  EXPECT_EQ(live.faults(), 5);
  EXPECT_EQ(all_outputs(replayed(text)), all_outputs(live));
  EXPECT_EQ(saved(*replayed(text).snapshot), text);
  for (const FabricScope& scope :
       {FabricScope{ScopeKind::paths, {"gpu1", "gpu3"}}, FabricScope{ScopeKind::cable, {"gpu3"}}}) {
    settings.scope = scope;
    time -= interval;
    restart();
    modules[{"leaf2", 1}] = {.unavailable = "the sweep was saved without --phy"};
    const Report asked = round();
    EXPECT_EQ(asked.status(), Severity::fault);
    EXPECT_EQ(all_outputs(replayed(text, {.scope = scope})), all_outputs(asked));
  }
}

TEST_F(SavedSweep, AFileOfTheFirstVersionOpensWhole) {
  const std::string text = lab::read_text(PMAD_SOURCE_DIR "/tests/unit/fabric/version_1.sweep");
  EXPECT_EQ(all_outputs(replayed(text)), all_outputs(round()));
}

TEST_F(SavedSweep, ATicketIsShownAndNotJudged) {
  settings.phy = PhyReach::faulty;
  counter("gpu3 mlx5_0", 1, kRcvErrors) = 400;
  const Report live = round();
  EXPECT_THAT(all_outputs(live), HasSubstr("serial MT2113FT01234"));
  EXPECT_EQ(all_outputs(replayed(saved(*live.snapshot))), all_outputs(live));
}

TEST_F(SavedSweep, ServesAsABaselineAndAsAPlan) {
  const FabricSnapshot before = parse_saved_sweep(saved(*round().snapshot), "saved", now());
  counter("leaf2", 3, kRcvErrors) += 400;
  settings.baseline = before;
  settings.phy = PhyReach::none;
  verdicts.clear();
  restart();
  EXPECT_THAT(run_for(1min), testing::ElementsAre("leaf2 port 3: PortRcvErrors +400"));
  settings.plan = plan_of(before, "saved");
  cross({"leaf1", 3}, {"leaf1", 4}).restart();
  EXPECT_EQ(lab::occurrences(sweep_table(), "\nmiswired"), 2);
}

TEST_F(SavedSweep, ReadsTheSameHoweverItWasSaved) {
  const std::string text = saved(*round().snapshot);
  for (const char* line_end : {"\r\n", "\r", " \n\n"})
    EXPECT_EQ(
        saved(*replayed("\xef\xbb\xbf" + std::regex_replace(text, std::regex("\n"), line_end)).snapshot),
        text);
  EXPECT_EQ(saved(*replayed(text.substr(0, text.size() - 1)).snapshot), text);
}

TEST_F(SavedSweep, ATruncatedForeignOrNewerFileIsRefused) {
  const std::string text = saved(*round().snapshot);
  const auto changed = [&](const std::string& from, const std::string& to) {
    return std::string(text).replace(text.find(from), from.size(), to);
  };
  for (size_t size = 30; size < text.size() - 1; size += size + 40 < text.size() ? 37 : 1)
    ASSERT_EQ(refusal_of(text.substr(0, size)), "saved is cut short: its last line is missing") << size;
  for (const char* foreign : {"", R"({"complete":true,"ports":[]})", "Node A,Port A,Node B,Port B\n"})
    EXPECT_THAT(refusal_of(foreign), HasSubstr("saved is not a saved sweep"));
  EXPECT_THAT(refusal_of("\x1f\x8b\x08"), HasSubstr("is compressed"));
  EXPECT_EQ(refusal_of(changed("\"version\":1", "\"version\":2")),
            "saved is from a newer pmactl: its format is 2");
  const size_t table = text.find("{\"table\"");
  EXPECT_THAT(refusal_of(std::string(text).erase(table, text.find('\n', table) - table)),
              HasSubstr("lines have been added or taken out"));
  EXPECT_THAT(refusal_of(changed("\"lid\":1,", "\"lid\":-1,")),
              testing::ContainsRegex("^saved:[0-9]+: the saved sweep is damaged: expected a whole number"));
  EXPECT_THAT(refusal_of(changed("\"node\":1,", "\"node\":99,")), HasSubstr("no earlier line has that node"));
  EXPECT_THAT(refusal_of(text + text), HasSubstr("something follows the last line"));
}

TEST_F(SavedSweep, AnonymizedItHasTheSameFindingsAndNoneOfTheNames) {
  rename("gpu1 mlx5_0", "gpu1.example.org secret-card");
  const Report live = round();
  const std::string text = saved(anonymized(*live.snapshot));
  for (const char* secret : {"gpu", "leaf", "spine", "secret", "example", "caf", "b8599f", "MT2113"})
    EXPECT_THAT(text, Not(HasSubstr(secret)));
  EXPECT_THAT(text, HasSubstr("\"MF0;switch1:MQM8700/U1\""));
  const auto essence = [](const Report& report) {
    std::vector<std::string> lines;
    for (const Subject& subject : report.subjects) {
      const Port* near = find_port(report.snapshot->ports, subject.near);
      lines.push_back(fmt::format("LID {} port {}: {}", near->lid, near->self.port,
                                  fmt::join(causes_of(subject.findings()), ", ")));
    }
    return lines;
  };
  EXPECT_EQ(essence(replayed(text)), essence(live));
  EXPECT_EQ(replayed(text, {.scope = {ScopeKind::paths, {"1", "6"}}}).paths.at(0).exits.size(), 4);

  const FabricSnapshot baseline = anonymized(*live.snapshot);
  EXPECT_NO_THROW(replayed(saved(anonymized(*round().snapshot)), {.baseline = baseline}));
  cable({"gpu0 mlx5_0", 1}, {"leaf1", 9});
  const std::string grown = saved(anonymized(*round().snapshot));
  const auto is_refused = testing::ThrowsMessage<std::runtime_error>(HasSubstr("were not anonymized alike"));
  EXPECT_THAT([&] { replayed(grown, {.baseline = baseline}); }, is_refused);
  EXPECT_THAT([&] { replayed(grown, {.plan = plan_of(baseline, "saved")}); }, is_refused);
}

TEST_F(SavedSweep, AnonymizedAVerdictNamesNoHostOrAdapter) {
  rename("gpu1 mlx5_0", "gpu1 secret-card");
  FabricSnapshot snapshot = *round().snapshot;
  snapshot.verdicts[snapshot.ports.front().self] = {
      {.port = "secret-card/1", .host_text = "is on gpu1, beside secret-card/2"}};
  EXPECT_THAT(saved(anonymized(snapshot)), testing::ContainsRegex("is on host[a-z]2, beside card[a-z]1/2"));
}

TEST_F(SavedSweep, AnonymizedRailsAreStillRails) {
  TestFabric fabric;
  fabric.rails().cross({"leaf1", 3}, {"leaf2", 3});
  const Report report = replayed(saved(anonymized(*fabric.round().snapshot)));
  ASSERT_EQ(report.subjects.size(), 2);
  EXPECT_EQ(report.name_of(report.subjects[0].near), "hosta3 mlx5_1 port 1");
  EXPECT_EQ(report.subjects[0].worst().label(), "rail");
}

TEST_F(SavedSweep, RoceHostsAreSavedAndTheirAddressesReplaced) {
  FabricSnapshot hosts{.taken = now(), .began = now().time};
  for (const char* entry : {"192.0.2.9", "192.0.2.10", "gpu7.example.org"})
    hosts.ports.push_back({.self = listed_port(entry, Gid::parse(entry)),
                           .error = fmt::format("no answer from {}: timeout", entry)});
  EXPECT_THAT(all_outputs(replayed(saved(hosts))),
              HasSubstr("missing: 192.0.2.10: no answer from 192.0.2.10"));
  EXPECT_THAT(saved(anonymized(hosts)), Not(testing::ContainsRegex("192\\.0|gpu|example")));
  EXPECT_EQ(replayed(saved(anonymized(hosts))).snapshot->ports.size(), 3);
}

}  // namespace
}  // namespace pmad
