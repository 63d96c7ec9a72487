#include "topology/named_ports.hpp"

#include <gmock/gmock.h>

namespace pmad {
namespace {

using testing::ElementsAre;

// Each node has two active ports. Those of node n have the LIDs 10n + 1 and 10n + 2.
Ports nodes_described_as(const std::vector<std::string>& descriptions) {
  Ports ports;
  for (uint16_t index = 1; const std::string& description : descriptions) {
    const auto node = std::make_shared<Node>(Node{Guid{index}, description, description.starts_with("leaf")});
    for (const uint8_t number : {uint8_t{1}, uint8_t{2}}) {
      ports.push_back({.self = {node, node->guid, number},
                       .link = LinkInfo{PortState::active},
                       .lid = static_cast<Lid>((10 * index) + number)});
    }
    ++index;
  }
  return ports;
}

std::vector<int> lids_in(const NamedPorts& named) {
  std::vector<int> lids;
  lids.reserve(named.ports.size());
  for (const FabricPort* port : named.ports) lids.push_back(raw(port->lid));
  return lids;
}

TEST(NamedPorts, ANodeIsFoundByItsDescriptionOrByTheMap) {
  const Ports ports = nodes_described_as({"leaf one", "gpu1 mlx5_0", "gpu1 mlx5_1"});
  EXPECT_THAT(lids_in(find_named(ports, {}, "gpu1 mlx5_1", {})), ElementsAre(31, 32));
  EXPECT_FALSE(find_named(ports, {}, "gpu1 mlx5_1", {}).is_host);
  EXPECT_THAT(lids_in(find_named(ports, {}, "leaf", {})), ElementsAre(11));
  EXPECT_FALSE(find_named(ports, {}, "leaf", {}).is_host);
  EXPECT_THAT(lids_in(find_named(ports, {{Guid{1}, "top"}}, "top", 2)), ElementsAre(12));
  EXPECT_THAT(lids_in(find_named(ports, {}, "gpu", {})), ElementsAre());
}

TEST(NamedPorts, AHostsNameMeansAllItsRailsWithTheActiveOnesFirst) {
  Ports ports = nodes_described_as({"gpu1 mlx5_0", "gpu1 mlx5_1", "gpu2 mlx5_0"});
  ports[0].link = LinkInfo{PortState::init};
  EXPECT_THAT(lids_in(find_named(ports, {}, "gpu1", {})), ElementsAre(12, 21, 22, 11));
  EXPECT_THAT(lids_in(find_named(ports, {}, "gpu1", 2)), ElementsAre(12, 22));
  EXPECT_TRUE(find_named(ports, {}, "gpu1", {}).is_host);
  EXPECT_TRUE(find_named(ports, {}, "gpu2", {}).is_host) << "its other rails may be down";
  EXPECT_TRUE(find_named(ports, {{Guid{2}, "login"}, {Guid{3}, "login"}}, "login", {}).is_host);
}

TEST(NamedPorts, NamesakesAreRefusedInOneLine) {
  const Ports ports = nodes_described_as({"localhost mlx5_0", "localhost mlx5_0", "leaf a", "leaf b"});
  EXPECT_THAT([&] { find_named(ports, {}, "localhost", {}); },
              testing::ThrowsMessage<std::runtime_error>(
                  "2 nodes are named \"localhost\"; give the LID of one, such as LID 11 (localhost mlx5_0), "
                  "LID 21 (localhost mlx5_0)"));
  EXPECT_THROW(find_named(ports, {}, "leaf", {}), std::runtime_error);
}

}  // namespace
}  // namespace pmad
