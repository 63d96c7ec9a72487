// On the shipped pmactl, each command gives the same answer: by any name, live, from the record or from a
// saved sweep.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <array>
#include <nlohmann/json.hpp>
#include <regex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "harness/ibsim.hpp"

namespace lab {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

constexpr const char* kLeaf1 = "MF0;leaf1:MQM8700/U1";

// Its switches describe themselves as managed ones do, and its hosts as rdma-ndd does.
std::string managed_tree() {
  const std::string switches =
      std::regex_replace(fat_tree(4), std::regex(R"re("((leaf|spine)\d+)")re"), "\"MF0;$1:MQM8700/U1\"");
  return std::regex_replace(switches, std::regex(R"re("(host\d+)")re"), "\"$1 mlx5_0\"");
}

TEST(OneAnswer, EveryCommandTakesEveryFormOfAName) {
  const SimulatedFabric fabric(managed_tree());
  fabric.must("pmactl sweep --record fabric.db");
  const auto hop = nlohmann::json::parse(fabric.must("pmactl route --json host20 host1"))
                       .at("paths")
                       .at(0)
                       .at("hops")
                       .at(0);
  const std::string guid = hop.at("from").at("guid");
  const std::string node_guid = hop.at("from").at("node_guid");
  ASSERT_NE(guid, node_guid);
  write_text(fabric.file("map"), node_guid + " \"login7\"\n");
  for (const std::string& name : std::vector<std::string>{"login7", "'HOST20.example.org mlx5_0'", "host20",
                                                          guid, node_guid, "'login7 port 1'"}) {
    for (const char* command : {"query {}", "cable {}", "route {} leaf0", "route --record fabric.db {} leaf0",
                                "explain --record fabric.db {}", "forget-cable --record fabric.db {} 1"}) {
      const Result result =
          fabric.run("pmactl " + fmt::format(fmt::runtime(command), name) + " --node-name-map map");
      EXPECT_THAT(result.out, ContainsRegex("login7\\)? port 1")) << command << ": " << name << '\n'
                                                                  << result.err;
    }
  }
  for (const char* command :
       {"query", "cable", "explain --record fabric.db", "forget-cable --record fabric.db"})
    EXPECT_THAT(fabric.run(fmt::format("pmactl {} leaf1 3", command)).out,
                ContainsRegex("leaf1(:MQM8700/U1\\)?)? port 3"))
        << command;
}

TEST(OneAnswer, ADeadSpineIsOneOutageInSweepAndExplain) {
  const SimulatedFabric fabric(managed_tree());
  const auto round_after = [&](std::string_view change) {
    fabric.console(fmt::format("{} \"MF0;spine1:MQM8700/U1\"", change));
    fabric.route();
    return fabric.run("pmactl sweep --record fabric.db --check");
  };
  fabric.must("pmactl sweep --record fabric.db");
  EXPECT_THAT(
      round_after("Unlink").out,
      ContainsRegex("\noutage +spine1 +- +gone from the fabric, with 36 links,\n +since .*: 1 fault"));
  const Result back = round_after("ReLink");
  EXPECT_THAT(back.out, ContainsRegex("was gone from the fabric.*: 1 fault; 1 of them has ended"));
  const Result told = fabric.run("pmactl explain --record fabric.db");
  EXPECT_THAT(told.out, ContainsRegex("^ended  [-0-9:]*  spine1: was gone from the fabric, "
                                      "with 36 links\n1 fault on the fabric's 144 links"));
  EXPECT_EQ(told.status, back.status);
}

TEST(OneAnswer, CrossedCablesAreTheSameFaultsInSweepAndExplain) {
  const SimulatedFabric fabric(managed_tree());
  fabric.must("pmactl sweep --csv --all --output plan.csv");
  fabric.must("pmactl sweep --plan plan.csv --record fabric.db --check");
  fabric.plug("host18 mlx5_0", 1, kLeaf1, 2);
  fabric.plug("host19 mlx5_0", 1, kLeaf1, 1);
  fabric.route();
  for (const char* command : {"sweep --plan plan.csv --check", "explain"}) {
    const Result result = fabric.run(fmt::format("pmactl {} --record fabric.db", command));
    EXPECT_EQ(result.status, 4) << command << result.err;
    for (const auto& [host, found, planned] : {std::array{18, 2, 1}, {19, 1, 2}}) {
      EXPECT_THAT(result.out,
                  ContainsRegex(fmt::format("host{1} mlx5_0 port 1[^\n]*[ \n]+plugged into {0} port "
                                            "{2},[ \n]+belongs in {0} port {3}.*2 faults",
                                            kLeaf1, host, found, planned)));
    }
  }
}

TEST(OneAnswer, APlannedHostThatWasNeverSeenGoesWithItsRow) {
  const SimulatedFabric fabric(managed_tree());
  fabric.console(R"(Unlink "host18 mlx5_0")");
  fabric.route();
  const std::string plan = "Node,Port,Node,Port\nhost19 mlx5_0,1,leaf1,2\n";
  const std::string sweep = "pmactl sweep --plan plan.csv --record fabric.db --check --json";
  write_text(fabric.file("plan.csv"), plan + "gpu9 mlx5_0,1,leaf1,1\n");
  const Result planned = fabric.run(sweep);
  ASSERT_EQ(planned.status, 4) << planned.err;
  EXPECT_EQ(nlohmann::json::parse(planned.out).at("findings").at(0).at("peer"),
            nlohmann::json::parse(R"({"guid":null,"port":1,"node_guid":null,"node":"gpu9 mlx5_0"})"));
  write_text(fabric.file("plan.csv"), plan);
  EXPECT_THAT(fabric.must(sweep), testing::Not(HasSubstr("gpu9")));
  EXPECT_THAT(fabric.must("pmactl explain --record fabric.db"), HasSubstr("no fault"));
}

TEST(OneAnswer, AMovedCableKeepsItsEndsAndTheyHaveOneShape) {
  const SimulatedFabric fabric(managed_tree());
  const auto json_of = [&](const std::string& command) {
    return nlohmann::json::parse(fabric.run("pmactl " + command + " --record fabric.db --json").out);
  };
  fabric.must("pmactl sweep --record fabric.db");
  fabric.set_counter("host18 mlx5_0", 1, "PortRcvErrors", 400);
  const auto swept = json_of("sweep").at("findings").at(0);
  const auto routed = json_of("route host18 host1").at("paths").at(0).at("hops").at(0).at("from");
  fabric.plug("host18 mlx5_0", 1, "MF0;leaf2:MQM8700/U1", 1);
  fabric.route();
  fabric.must("pmactl sweep --record fabric.db");
  EXPECT_THAT(fabric.run("pmactl explain --record fabric.db").out,
              ContainsRegex("host18 mlx5_0 port 1 - leaf1 port 1: PortRcvErrors \\+400; recabled"));
  const auto told = json_of("explain host18").at("cables").at(0).at("ends");
  EXPECT_EQ(told.at(1), swept.at("peer"));
  EXPECT_NE(swept.at("guid"), swept.at("node_guid"));
  for (const char* key : {"node", "node_guid", "guid", "port"}) {
    EXPECT_EQ(routed.at(key), swept.at(key));
    EXPECT_EQ(told.at(0).at(key), swept.at(key));
  }
}

TEST(OneAnswer, AnUndatedCountHasOneWordingAndItsAdvice) {
  const SimulatedFabric fabric(managed_tree());
  fabric.set_counter(kLeaf1, 3, "SymbolErrorCounter", 5000);
  const auto finding =
      nlohmann::json::parse(fabric.must("pmactl sweep --json")).at("findings").at(0).at("findings").at(0);
  EXPECT_EQ(finding.at("text"), "SymbolErrorCounter 5000");
  EXPECT_THAT(finding.at("advice").get<std::string>(), testing::StartsWith("These counts may be old."));
  EXPECT_THAT(fabric.must("pmactl sweep"),
              HasSubstr("SymbolErrorCounter 5000\nadvice for errors: These counts may be old."));
}

TEST(OneAnswer, ASavedSweepSaysWhatWasSaidLive) {
  const SimulatedFabric fabric(managed_tree());
  fabric.must("pmactl sweep -y 0x5ec2e7 --save good.sweep");
  EXPECT_THAT(read_text(fabric.file("good.sweep")),
              testing::AllOf(HasSubstr("leaf1"), testing::Not(ContainsRegex("5ec2e7|6210279"))));
  fabric.set_counter(kLeaf1, 3, "PortRcvErrors", 400);
  fabric.console(R"(Unlink "host40 mlx5_0")");
  fabric.route();
  // Without ibsim-run there is no fabric.
  const auto offline = [&](std::string_view arguments) {
    return run("env -C {} pmactl {}", fabric.file(""), arguments);
  };
  for (const char* flags : {"--all", "--json", "--html", "--prometheus", "--csv --all", "--plan good.sweep",
                            "--since good.sweep"}) {
    const Result live = fabric.run(fmt::format("pmactl sweep --check --save bad.sweep {}", flags));
    const Result replayed = offline(fmt::format("sweep --check --from bad.sweep {}", flags));
    EXPECT_EQ(replayed.out, live.out) << flags;
    EXPECT_EQ(replayed.status, 4) << flags << replayed.err;
  }
  EXPECT_THAT(offline("sweep --from bad.sweep --since good.sweep").out,
              ContainsRegex("host40 mlx5_0 port 1.*PortRcvErrors \\+400.*2 new faults"));
  EXPECT_EQ(offline("route --from bad.sweep host1 host20").out, fabric.run("pmactl route host1 host20").out);
  EXPECT_THAT(offline("cable --from bad.sweep host20").out,
              ContainsRegex("fault: MF0;leaf1:MQM8700/U1 port 3: PortRcvErrors 400\n.*saved without --phy"));

  ASSERT_EQ(offline("sweep --from bad.sweep --save shared.sweep --anonymize").status, 0);
  EXPECT_THAT(read_text(fabric.file("shared.sweep")),
              testing::AllOf(HasSubstr("switch2"), testing::Not(ContainsRegex("leaf|spine|host[0-9]"))));
  EXPECT_THAT(offline("sweep --from shared.sweep").out,
              ContainsRegex("errors +switch2 port 3 .*PortRcvErrors 400\\b"));

  write_text(fabric.file("half.sweep"), read_text(fabric.file("bad.sweep")).substr(0, 9000));
  for (const auto& [arguments, message] : {std::pair("--from half.sweep", "half.sweep is cut short"),
                                           {"--from topology", "topology is not a saved sweep"},
                                           {"--from bad.sweep --phy", "was saved without --phy"},
                                           {"--from bad.sweep --record x.db", "excludes"}}) {
    const Result result = offline(fmt::format("sweep {}", arguments));
    EXPECT_NE(result.status, 0);
    EXPECT_THAT(result.err, HasSubstr(message));
  }
}

}  // namespace
}  // namespace lab
