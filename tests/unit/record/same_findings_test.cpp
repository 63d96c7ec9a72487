// The same histories through sweep and explain, and through each output.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "harness/page_and_text.hpp"
#include "harness/process.hpp"
#include "json/fields.hpp"
#include "page/page.hpp"
#include "unit/record/recorded_tree.hpp"

namespace pmad {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

// Each fault as "label: near - far", or "label: name" for an outage.
using Faults = std::set<std::string>;

std::string fault_text(std::string_view label, const std::string& near, const std::string& far) {
  return TestFabric::brief(fmt::format("{}: {}{}{}", label, near, far.empty() ? "" : " - ", far));
}

std::string json_end_text(const Json& end) {
  if (end.is_null()) return "";
  const std::string node = end.at("node");
  return end.value("port", Json()).is_null() ? node
                                             : fmt::format("{} port {}", node, end.at("port").get<int>());
}

Json json_of(const std::function<void(const TextSink&)>& write) {
  return Json::parse(TestFabric::collect(write));
}

Faults in_sweep_json(const Report& report) {
  Faults faults;
  const Json json = json_of([&](const TextSink& sink) { write_sweep_json(report, sink); });
  for (const Json& row : json.at("findings")) {
    if (row.at("fault"))
      faults.insert(
          fault_text(row.at("kind").get<std::string>(), json_end_text(row), json_end_text(row.at("peer"))));
  }
  return faults;
}

// Without the labels, which that JSON does not have.
Faults in_explain_json(const Report& report) {
  Faults faults;
  const Json json = json_of([&](const TextSink& sink) { write_explain_json(report, "", sink); });
  for (const Json& node : json.at("nodes")) {
    if (!node.at("faults").empty()) faults.insert(fault_text("", json_end_text(node), ""));
  }
  for (const Json& cable : json.at("cables")) {
    if (!cable.at("faults").empty())
      faults.insert(fault_text("", json_end_text(cable["ends"][0]), json_end_text(cable["ends"][1])));
  }
  return faults;
}

// A series has its ends in an order of its own.
Faults with_ends_in_order(const Faults& faults) {
  Faults ordered;
  for (const std::string& fault : faults) {
    std::smatch parts;
    const bool is_turned =
        std::regex_match(fault, parts, std::regex("(.*): (.*) - (.*)")) && parts[3] < parts[2];
    ordered.insert(is_turned ? parts.format("$1: $3 - $2") : fault);
  }
  return ordered;
}

Faults in_metrics(const Report& report) {
  Faults faults;
  const std::string text =
      TestFabric::collect([&](const TextSink& sink) { write_sweep_metrics(report, sink); });
  const std::regex series(
      R"re(cable_fault(?:_ended)?\{.*,port="(\d+)",node="([^"]*)"(?:.*peer_port="(\d+)",peer_node="([^"]*)")?,kind="(\w+)")re");
  for (std::sregex_iterator match(text.begin(), text.end(), series); match != std::sregex_iterator();
       ++match) {
    const auto end = [&](int node, int port) {
      return match->str(port).empty() || match->str(port) == "0"
                 ? match->str(node)
                 : match->str(node) + " port " + match->str(port);
    };
    faults.insert(fault_text(match->str(5), end(2, 1), end(4, 3)));
  }
  return with_ends_in_order(faults);
}

std::vector<std::string> where_the_page_differs(const Report& report) {
  const std::string page = TestFabric::collect([&](const TextSink& sink) { write_page(report, "", sink); });
  return lab::disagreements(page, TestFabric::collect([&](const TextSink& sink) {
                              for (const bool all : {false, true})
                                (report.is_present ? write_sweep_table : write_explain_text)(report, all,
                                                                                             sink);
                              if (report.is_present) write_unread(report, sink);
                            }));
}

std::vector<std::vector<Finding>> faults_of(const Report& report) {
  std::vector<std::vector<Finding>> all;
  for (const Subject& subject : report.subjects) {
    for (const Incident& incident : subject.faults) all.push_back(incident.findings);
  }
  return all;
}

class SameFindings : public testing::Test, public RecordedTree {
 protected:
  SameFindings() { start_recording(); }

  // Takes one more round, and asks the record about the same hour.
  void expect_everywhere(const Faults& expected) {
    const Report swept = round();
    const Report told = explained({}, std::max<Millis>(elapsed() - 1h, 0h), elapsed());
    EXPECT_THAT(faults_of(told), testing::UnorderedElementsAreArray(faults_of(swept)));
    EXPECT_EQ(in_sweep_json(swept), expected);
    EXPECT_EQ(in_metrics(swept), with_ends_in_order(expected));
    EXPECT_THAT(where_the_page_differs(swept), IsEmpty());
    EXPECT_THAT(where_the_page_differs(told), IsEmpty());
    rows = brief(
        std::regex_replace(collect([&](const TextSink& sink) { write_sweep_table(swept, false, sink); }),
                           std::regex("\n {8,}"), "  "));
    story = text_of(told);
    Faults unlabelled;
    for (const std::string& fault : expected) {
      const std::string ends = fault.substr(fault.find(": ") + 2);
      unlabelled.insert(": " + ends);
      EXPECT_THAT(story, testing::ContainsRegex(fmt::format("fault  {0}  |ended  [-0-9:]*  {0}: ", ends)));
      EXPECT_THAT(rows, HasSubstr(std::regex_replace(fault, std::regex(": | - "), "  ") + "  "));
    }
    EXPECT_EQ(in_explain_json(told), unlabelled);
    EXPECT_EQ(told.status(), swept.status());
  }

  void plug_in_spine2() {
    for (uint8_t leaf = 1; leaf <= 3; ++leaf) cable({"spine2", leaf}, {fmt::format("leaf{}", leaf), 4});
  }

  void take_down_spine2() {
    unplug("spine2");
    for (const char* leaf : {"leaf1", "leaf2", "leaf3"}) ++counter(leaf, 4, kLinkDowns);
  }

  std::string rows;
  std::string story;
};

TEST_F(SameFindings, ADeadSpineIsOneOutageWithItsStartAndEnd) {
  run_for(10min);
  take_down_spine2();
  run_for(5min);
  expect_everywhere({"outage: spine2"});
  EXPECT_THAT(rows, HasSubstr("gone from the fabric, with 3 links, since 00:09"));
  EXPECT_THAT(story, HasSubstr("gone from the fabric, with 3 links  since 00:09"));

  plug_in_spine2();
  restart();
  run_for(10min);
  expect_everywhere({"outage: spine2"});
  EXPECT_THAT(rows, HasSubstr("was gone from the fabric, with 3 links, 00:09-00:16"));
  EXPECT_EQ(story.substr(0, story.find('\n')),
            "ended  00:09-00:16  spine2: was gone from the fabric, with 3 links");
  EXPECT_THAT(collect([&](const TextSink& sink) { write_sweep_metrics(round(), sink); }),
              Not(testing::ContainsRegex("cable_fault\\{|outage_link")));
  EXPECT_THAT(text({"gpu1", "gpu3"}, 0min, 12min),
              testing::StartsWith(
                  "00:09-00:16  spine2  was gone from the fabric, with 3 links  on a shortest path\n"));
  EXPECT_THAT(text({"gpu1", "gpu2"}, 5min, 12min), testing::StartsWith("no fault"));

  run_for(2h);
  expect_everywhere({});
  take_down_spine2();
  run_for(2min);
  EXPECT_THAT(text({"gpu1", "gpu3"}, 2h, elapsed()), HasSubstr("second time in 30 days"));
}

TEST_F(SameFindings, AnOutageHidesNoFaultOfItsCables) {
  run_for(10min);
  counter("leaf1", 4, kRcvErrors) += 400;
  run_for(10min);
  take_down_spine2();
  run_for(10min);
  plug_in_spine2();
  unplug("spine2", 3);
  run_for(10min);
  expect_everywhere(
      {"outage: spine2", "errors: leaf1 port 4 - spine2 port 1", "down: spine2 port 3 - leaf3 port 4"});
}

TEST_F(SameFindings, ASilentSwitchIsOneDoubt) {
  run_for(10min);
  silent = {"spine2"};
  expect_everywhere({});
  EXPECT_THAT(rows, HasSubstr("(silent)  spine2  -  no answer to discovery, with 3 links"));
  EXPECT_THAT(story,
              testing::StartsWith("unknown  spine2: no answer to discovery, with 3 links, since 00:09\n"));
  EXPECT_EQ(lab::occurrences(story, "unknown"), 1) << story;
}

TEST_F(SameFindings, AHostThatRestartsIsAnOutageOnlyWhileItIsAway) {
  cable({"gpu2 mlx5_1", 1}, {"leaf2", 5}).run_for(10min);
  unplug("gpu2 mlx5_0").unplug("gpu2 mlx5_1");
  expect_everywhere({"outage: gpu2"});
  cable({"gpu2 mlx5_0", 1}, {"leaf1", 2}).cable({"gpu2 mlx5_1", 1}, {"leaf2", 5});
  counter("gpu2 mlx5_0", 1, kXmitData) = counter("gpu2 mlx5_1", 1, kXmitData) = 0;
  expect_everywhere({});
}

TEST_F(SameFindings, CrossedCablesAreTwoFaults) {
  use_plan(table());
  run_for(10min);
  cross({"leaf2", 1}, {"leaf2", 2}).run_for(10min);
  const Faults both{"miswired: gpu3 mlx5_0 port 1 - leaf2 port 2",
                    "miswired: gpu4 mlx5_0 port 1 - leaf2 port 1"};
  expect_everywhere(both);
  EXPECT_THAT(story, HasSubstr("  plugged into leaf2 port 2, belongs in leaf2 port 1  since 00:09\n"));
  cross({"leaf2", 1}, {"leaf2", 2});
  expect_everywhere(both);
  EXPECT_THAT(story, HasSubstr("ended  00:09-00:21  gpu3 mlx5_0 port 1 - leaf2 port 2: was plugged into "
                               "leaf2 port 2, belongs in leaf2 port 1; recabled"));
}

TEST_F(SameFindings, APlannedHostThatWasNeverSeenGoesWithItsRow) {
  const std::string plan = table();
  use_plan(plan + "gpu9 mlx5_0,1,leaf3,9\n");
  run_for(10min);
  expect_everywhere({"down: leaf3 port 9 - gpu9 mlx5_0 port 1"});
  const Json json = json_of([&](const TextSink& sink) { write_sweep_json(round(), sink); });
  EXPECT_EQ(json["findings"][0]["peer"],
            Json::parse(R"({"guid":null,"port":1,"node_guid":null,"node":"gpu9 mlx5_0"})"));
  EXPECT_THAT(to_text(json["ports"]), Not(HasSubstr("gpu9")));
  EXPECT_EQ(query("SELECT count(*) FROM nodes"), 11);
  use_plan(plan);
  expect_everywhere({});
}

TEST_F(SameFindings, ARateThatThePlanGotWrongGoesWithItsCell) {
  const std::string plan = "Node,Port,Node,Port,Speed\nleaf1,3,spine1,1,";
  use_plan(plan + "NDR\n");
  run_for(10min);
  expect_everywhere({"degraded: leaf1 port 3 - spine1 port 1"});
  use_plan(plan + "HDR\n");
  expect_everywhere({});
}

TEST_F(SameFindings, AMovedCableHasTheEndsThatItHadAtTheTime) {
  run_for(10min);
  counter("leaf1", 3, kRcvErrors) += 400;
  run_for(10min);
  cable({"leaf1", 3}, {"spine2", 9}).run_for(10min);
  EXPECT_EQ(in_explain_json(explained({}, 0h, elapsed())), Faults{": leaf1 port 3 - spine1 port 1"});
  const Report swept = round();
  EXPECT_EQ(in_sweep_json(swept), Faults{"errors: leaf1 port 3 - spine2 port 9"})
      << "that is where to find it";
  EXPECT_EQ(in_metrics(swept), Faults{"errors: leaf1 port 3 - spine1 port 1"}) << "its alert goes on";
}

TEST_F(SameFindings, SeveralFaultsAtOnce) {
  run_for(10min);
  run_at({"leaf3", 4}, {4, Speed::edr});
  set_link({"gpu4 mlx5_0", 1}, {PortState::init, LinkRate{4, Speed::hdr}});
  counter("gpu6 mlx5_0", 1, kSymbolErrors) += 5000;
  counter("leaf1", 2, kLinkDowns) = counter("gpu2 mlx5_0", 1, kLinkDowns) = 2;
  unplug("leaf2", 3).run_for(10min);
  expect_everywhere({"degraded: spine2 port 3 - leaf3 port 4", "down: leaf2 port 2 - gpu4 mlx5_0 port 1",
                     "errors: gpu6 mlx5_0 port 1 - leaf3 port 2", "errors: leaf1 port 2 - gpu2 mlx5_0 port 1",
                     "down: spine1 port 2 - leaf2 port 3"});
}

TEST_F(SameFindings, AnUndatedCountHasOneWordingAndIsInNoWindow) {
  counter("leaf1", 3, kSymbolErrors) = 5000;
  const Report swept = round();
  const Json finding =
      json_of([&](const TextSink& sink) { write_sweep_json(swept, sink); })["findings"][0]["findings"][0];
  EXPECT_EQ(finding["text"], "SymbolErrorCounter 5000");
  EXPECT_THAT(finding["advice"].get<std::string>(), HasSubstr("These counts may be old."));
  EXPECT_THAT(collect([&](const TextSink& sink) { write_sweep_table(swept, false, sink); }),
              HasSubstr("SymbolErrorCounter 5000\nadvice for errors: These counts may be old."));
  run_for(10min);
  EXPECT_THAT(explained({}, -1h, elapsed()).subjects, IsEmpty());
}

TEST_F(SameFindings, ACablesEndHasOneShapeInAllJson) {
  run_for(10min);
  counter("gpu1 mlx5_0", 1, kRcvErrors) += 400;
  const Report swept = round();
  const Report paths = explained({ScopeKind::paths, {"gpu1", "gpu3"}}, 0h, elapsed());
  const Report told = explained({}, 0h, elapsed());
  for (const Json& end :
       {json_of([&](const TextSink& sink) { write_sweep_json(swept, sink); })["findings"][0],
        json_of([&](const TextSink& sink) { write_route_json(paths, sink); })["paths"][0]["hops"][0]["from"],
        json_of([&](const TextSink& sink) { write_explain_json(told, "", sink); })["cables"][0]["ends"][0]}) {
    EXPECT_THAT((std::vector{end["node"], end["node_guid"], end["guid"], end["port"]}),
                ElementsAre("gpu1 mlx5_0", "0xb8599f0300a1b200", "0xb8599f0200a1b200", 1));
  }
  EXPECT_EQ(paths.status(), Severity::fault);
}

}  // namespace
}  // namespace pmad
