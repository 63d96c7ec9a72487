// On the shipped pmactl, each command gives the same answer: by any name, live, from the record or from a
// saved sweep.
#include <fmt/format.h>
#include <gmock/gmock.h>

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
                ContainsRegex("MF0;leaf1:MQM8700/U1\\)? port 3"))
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
      ContainsRegex(
          "\noutage +MF0;spine1:MQM8700/U1[^\n]*\n +gone from the fabric, with 36 links, since .*: 1 fault"));
  const Result back = round_after("ReLink");
  EXPECT_THAT(back.out, ContainsRegex("was gone from the fabric.*: 1 fault; 1 of them has ended"));
  const Result told = fabric.run("pmactl explain --record fabric.db");
  EXPECT_THAT(told.out, ContainsRegex("^1 fault  MF0;spine1:MQM8700/U1  was gone from the fabric, with 36 "
                                      "links  last at .*\n1 fault on the fabric's 144 links"));
  EXPECT_EQ(told.status, back.status);
}

TEST(OneAnswer, ASavedSweepSaysWhatWasSaidLive) {
  const SimulatedFabric fabric(managed_tree());
  fabric.must("pmactl sweep -y 0x5ec2e7 --save good.sweep");
  EXPECT_THAT(read_text(fabric.file("good.sweep")), testing::Not(ContainsRegex("5ec2e7|6210279")));
  fabric.set_counter("MF0;leaf1:MQM8700/U1", 3, "PortRcvErrors", 400);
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
  EXPECT_THAT(read_text(fabric.file("shared.sweep")), testing::Not(ContainsRegex("leaf|spine|host[0-9]")));
  EXPECT_THAT(offline("sweep --from shared.sweep").out,
              ContainsRegex("errors +MF0;switch2:MQM8700/U1 port 3 .*PortRcvErrors 400"));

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
