// Where pmactl must do as infiniband-diags does, and what a sweep must not do to a fabric.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "harness/ibsim.hpp"

namespace lab {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

// The programs run on host0. host1 is on its leaf, and the two rails of gpu are beyond a spine.
std::string small_tree(const std::string& identity = "", const std::string& speed = "") {
  return fmt::format(R"({0}Hca 1 "host0"
[1] "leaf0"[1]

{0}Hca 1 "host1"
[1] "leaf0"[2]{1}

Hca 1 "gpu mlx5_0"
[1] "leaf1"[1]

Hca 1 "gpu mlx5_1"
[1] "leaf1"[2]

{0}Switch 8 "leaf0"
[1] "host0"[1]
[2] "host1"[1]{1}
[8] "spine"[1]

Switch 8 "leaf1"
[1] "gpu mlx5_0"[1]
[2] "gpu mlx5_1"[1]
[8] "spine"[2]

Switch 8 "spine"
[1] "leaf0"[8]
[2] "leaf1"[8]
)",
                     identity, speed);
}

nlohmann::json port_in(const std::string& sweep, std::string_view node, int number) {
  const auto round = nlohmann::json::parse(sweep);
  for (const auto& port : round.at("ports")) {
    if (port.at("node") == node && port.at("port") == number) return port;
  }
  throw std::runtime_error(fmt::format("{} port {} was not read", node, number));
}

uint64_t dropped_packets(const SimulatedFabric& fabric) {
  uint64_t sum = 0;
  const auto round = nlohmann::json::parse(fabric.run("pmactl sweep --json --skip-sl").out);
  for (const auto& port : round.at("ports")) {
    for (const char* counter : {"PortRcvSwitchRelayErrors", "PortXmitDiscards"})
      sum += port.at("counters").at(counter).get<uint64_t>();
  }
  return sum;
}

TEST(LikeRdmaCore, ASweepMakesNoErrorsByAskingForWhatIsGone) {
  const SimulatedFabric fabric(small_tree());
  fabric.must("/usr/sbin/ibnetdiscover --cache cache");
  fabric.console(R"(Unlink "leaf1"[8])");
  for (const bool is_rerouted : {false, true}) {
    if (is_rerouted) fabric.route();
    const Result result = fabric.run("pmactl sweep --load-cache cache -i 0.001 -c 2");
    EXPECT_EQ(result.status, 3);
    EXPECT_THAT(result.err, ContainsRegex("gpu mlx5_0 [^\n]* no active link leads to it"));
    EXPECT_EQ(dropped_packets(fabric), 0) << "rerouted: " << is_rerouted;
  }

  // The cable is back, and its link waits for the subnet manager.
  fabric.console(R"(ReLink "leaf1"[8])");
  EXPECT_THAT(fabric.run("pmactl sweep").err, ContainsRegex("gpu mlx5_0 [^\n]* no active link leads to it"));
  EXPECT_EQ(dropped_packets(fabric), 0);
}

TEST(LikeRdmaCore, ASweepDoesNotAskAManagerThatIsGone) {
  const SimulatedFabric fabric(small_tree());
  fabric.stop_manager();
  fabric.must("env SIM_HOST=host1 /usr/sbin/opensm --once --config /dev/null -f other.log");
  fabric.console(R"(Unlink "host1")");
  const uint64_t before = dropped_packets(fabric);  // the switch's trap had nowhere to go
  EXPECT_EQ(fabric.run("pmactl sweep").status, 0);
  EXPECT_EQ(dropped_packets(fabric), before);
}

TEST(LikeRdmaCore, IbdiagConfGivesThePortAndTheTimeoutUnlessAFlagDoes) {
  const SimulatedFabric fabric(small_tree());
  write_text(fabric.file("conf"), "CA = other0 # the storage fabric\n");
  EXPECT_THAT(fabric.run("pmactl reset -z conf 1").err, HasSubstr("ibdiag.conf names that device"));
  EXPECT_EQ(fabric.run("pmactl query -z conf -C ibsim0 1").status, 0);

  write_text(fabric.file("conf"), "timeout=200\n");
  fabric.console(R"(Error "host1" 100 1)");
  EXPECT_THAT(fabric.run("pmactl sweep -z conf").err, HasSubstr("within 600 ms"));
  EXPECT_THAT(fabric.run("pmactl -t 500 sweep -z conf").err, HasSubstr("within 500 ms"));

  write_text(fabric.file("conf"), "\nm_key=secret\n");
  EXPECT_THAT(fabric.run("pmactl sweep -z conf").err, HasSubstr("conf:2: m_key must be a number"));
}

TEST(LikeRdmaCore, TheSaKeyIsSentAndOneQueryGivesAllSls) {
  const SimulatedFabric fabric(small_tree());
  fabric.stop_manager();
  write_text(fabric.file("opensm.conf"), "sa_key 0x77\n");
  const Process manager(
      fabric.attach("env SIM_HOST=leaf0 /usr/sbin/opensm --config opensm.conf -d2 -D 0x0b -f log"));
  const auto logged = [&](std::string_view text) { return occurrences(read_text(fabric.file("log")), text); };
  ASSERT_TRUE(eventually([&] { return logged("SUBNET UP") > 0; }, 60s)) << manager.err();
  fabric.must("pmactl sweep --skip-sl");
  fabric.must("pmactl sweep --sl 0");
  EXPECT_EQ(logged("OSM_MSG_MAD_PATH_RECORD"), 0);
  const std::string guid = port_in(fabric.must("pmactl sweep --json -t 30000"), "host1", 1).at("guid");
  EXPECT_EQ(logged("OSM_MSG_MAD_PATH_RECORD"), 1);

  // OpenSM ignores a request with a wrong key.
  write_text(fabric.file("conf"), "sa_key = 0x77\n");
  EXPECT_EQ(fabric.run("pmactl query -z conf -t 30000 -G " + guid).status, 0);
  write_text(fabric.file("conf"), "sa_key = 0x78\n");
  EXPECT_THAT(fabric.run("pmactl query -z conf -t 200 -G " + guid).err, HasSubstr("did not answer"));
}

TEST(LikeRdmaCore, ABullDeviceIsAskedForFdr10) {
  const SimulatedFabric fabric(small_tree("vendid=0x119f\ndevid=0x1b02\n", " # lid 0 4xFDR10"));
  EXPECT_EQ(port_in(fabric.must("pmactl sweep --json"), "leaf0", 2).at("link").at("speed"), "FDR10");
  write_text(fabric.file("conf"), "MLX_EPI=false\n");
  EXPECT_EQ(port_in(fabric.must("pmactl sweep --json -z conf"), "leaf0", 2).at("link").at("speed"), "QDR");
}

TEST(LikeRdmaCore, ACacheFromDuringAPortInfoTimeoutKeepsItsCables) {
  const SimulatedFabric fabric(small_tree());
  fabric.console(R"(Error "host1" 100 21)");
  fabric.run("/usr/sbin/ibnetdiscover --cache cache");
  fabric.console(R"(Unlink "host1")");
  const Result result = fabric.run("pmactl sweep --load-cache cache --json");
  EXPECT_EQ(result.status, 3) << result.err;
  EXPECT_EQ(port_in(result.out, "leaf0", 2).at("peer").at("node"), "host1");

  write_text(fabric.file("half"), read_text(fabric.file("cache")).substr(0, 2000));
  EXPECT_THAT(fabric.run("pmactl sweep --load-cache half").err,
              HasSubstr("half is not a topology cache: it ends early"));
}

TEST(Names, AHostsRailsAreTriedInTurnButNeverResetByGuess) {
  const SimulatedFabric fabric(small_tree());
  EXPECT_THAT(fabric.must("pmactl query gpu"), HasSubstr("(gpu mlx5_0)"));
  fabric.console(R"(Error "gpu mlx5_0" 100 1)");
  EXPECT_THAT(fabric.must("pmactl query gpu"), HasSubstr("(gpu mlx5_1)"));
  EXPECT_THAT(fabric.run("pmactl reset gpu").err,
              ContainsRegex("2 nodes are named \"gpu\"; .*\n.*LID [0-9]+  gpu mlx5_1\n"));
}

TEST(Names, ADoubtfulMapIsReadAsByIbnetdiscoverWithAWarning) {
  const SimulatedFabric fabric("switchguid=0x7079900300123450\n" + small_tree());
  write_text(fabric.file("names"),
             "0x7079900300123450 \"first\"\n0x7079900300123450 \"second\"\n7079900300123451 \"bare\"\n");
  const Result ours = fabric.run("pmactl sweep --json --node-name-map names");
  for (const std::string& output : {ours.out, fabric.must("/usr/sbin/ibnetdiscover --node-name-map names")}) {
    EXPECT_THAT(output, testing::AllOf(HasSubstr("\"first\""), HasSubstr("7079900300123451")));
    EXPECT_THAT(output, testing::Not(ContainsRegex("\"(second|bare)\"")));
  }
  EXPECT_EQ(ours.status, 0);
  EXPECT_THAT(
      ours.err,
      ContainsRegex(
          "names:2: 0x7079900300123450 is already named \"first\".*names:3: 7079900300123451 .*put 0x"));
}

TEST(Discovery, NamesALoopAndADuplicateGuid) {
  const SimulatedFabric fabric(small_tree());
  fabric.console(R"(Link "spine"[5] "spine"[6])");
  fabric.route();
  const std::string sweep = fabric.must("pmactl sweep --json");
  EXPECT_EQ(port_in(sweep, "spine", 5).at("peer").at("port"), 6);
  EXPECT_EQ(port_in(sweep, "spine", 6).at("peer").at("node"), "spine");

  fabric.console(
      fmt::format(R"(Guid "gpu mlx5_1" {})", port_in(sweep, "host1", 1).at("node_guid").get<std::string>()));
  EXPECT_THAT(fabric.run("pmactl sweep").err, ContainsRegex("leaf1 [^\n]*port 2: leads to a duplicate GUID"));
}

}  // namespace
}  // namespace lab
