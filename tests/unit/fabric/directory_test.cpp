#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/directory.hpp"
#include "model/port_names.hpp"
#include "unit/fabric/test_fabric.hpp"

namespace pmad {
namespace {

using testing::HasSubstr;

class Names : public testing::Test, public TestFabric {
 protected:
  Names() {
    rails(2, 3).rename("gpu2 mlx5_0", "Gpu2.example.org mlx5_0");
    settings.names = {{node("spine1").guid, "top of rack 7"}, {node("gpu1 mlx5_1").guid, "login1 ib0"}};
  }

  // The ports that the text names, or the error.
  std::string found(std::string_view text, std::optional<uint8_t> number = {}, bool only_one = false) {
    const Report report = round();
    try {
      const Directory directory(report.snapshot->ports);
      std::vector<std::string> names;
      for (const Port* each :
           only_one ? PortList{&directory.find_one(text, number)} : directory.find(text, number).ports)
        names.push_back(report.name_of(each->self));
      return brief(fmt::format("{}", fmt::join(names, ", ")));
    } catch (const std::runtime_error& error) {
      return error.what();
    }
  }
};

TEST_F(Names, ASwitchIsFoundByEveryFormOfItsName) {
  for (const char* text : {"MF0;leaf0:MQM8700/U1", "leaf0", "LEAF0", " leaf0 ", "leaf0.example.org", "2",
                           "0xb8599f0300a1b201", "0xB8599F0300A1B201", "b859:9f03:00a1:b201",
                           "fe80::b859:9f03:a1:b201", "leaf0 port 3", "leaf0 0xb8599f0300a1b201 port 3"})
    EXPECT_EQ(found(text, 3, true), "leaf0 port 3") << text;
  for (const char* text : {"top of rack 7", "Top of  rack 7", "top", "spine1", "MF0;spine1:MQM8700/U1"})
    EXPECT_EQ(found(text, 2, true), "top of rack 7 port 2") << text;
  EXPECT_EQ(found("leaf0 port 21", {}, true), "leaf0 port 21");
}

TEST_F(Names, AnAdapterIsFoundByEveryFormOfItsName) {
  const PortRef end = ref("gpu2 mlx5_0");
  for (const std::string& text :
       std::vector<std::string>{"gpu2 mlx5_0", "GPU2 mlx5_0", "gpu2.example.org mlx5_0", to_string(end.guid),
                                to_string(end.node->guid)})
    EXPECT_EQ(found(text, {}, true), "Gpu2.example.org mlx5_0 port 1") << text;
  for (const char* text : {"login1", "login1 ib0", "gpu1 mlx5_1"})
    EXPECT_EQ(found(text, {}, true), "login1 ib0 port 1") << text;
}

TEST_F(Names, AHostMeansAllItsRailsWithTheActiveOnesFirst) {
  set_link({"gpu2 mlx5_0", 1}, {PortState::init});
  for (const char* text : {"gpu2", "GPU2", "gpu2.example.org"})
    EXPECT_EQ(found(text), "gpu2 mlx5_1 port 1, Gpu2.example.org mlx5_0 port 1") << text;
  const Ports ports = read({}).ports;
  EXPECT_TRUE(Directory(ports).find("gpu2").is_host);
  EXPECT_FALSE(Directory(ports).find("gpu2 mlx5_1").is_host);
}

TEST_F(Names, AnAmbiguousNameListsItsMatches) {
  rename("gpu0 mlx5_0", "localhost mlx5_0").rename("gpu0 mlx5_1", "localhost mlx5_0");
  EXPECT_EQ(found("localhost"),
            "2 nodes are named \"localhost\"; give the GUID, the LID or the full name of one:\n"
            "  0xb8599f0300a1b200  LID 1  localhost mlx5_0\n  0xb8599f0300a1b206  LID 7  localhost mlx5_0");
  EXPECT_EQ(found("localhost mlx5_0 0xb8599f0300a1b206 port 1"), "localhost mlx5_0 0xb8599f0300a1b206 port 1")
      << "as it is printed";
  rename("gpu0 mlx5_0", "gpu2.example.net mlx5_0");
  EXPECT_THAT(found("gpu2"), HasSubstr("3 nodes are named"));
  EXPECT_THAT(found("gpu2 mlx5_0"), HasSubstr("2 nodes are named"));
  EXPECT_EQ(found("gpu2.example.net mlx5_0"), "gpu2.example.net mlx5_0 port 1");
  rename("leaf0", "MF0;core:CS7500/L01/U1").rename("leaf1", "MF0;core:CS7500/L02/U1");
  EXPECT_THAT(found("core"), testing::ContainsRegex("2 nodes .*L01.*L02"));
}

TEST_F(Names, WhatNamesNoSinglePortSaysWhy) {
  EXPECT_THAT(found("gpu"), HasSubstr("\"gpu\" is not the name, the LID or the GUID of a node"));
  EXPECT_THAT(found("leaf0", {}, true), HasSubstr("has several ports"));
  EXPECT_THAT(found("leaf0", 77, true), HasSubstr("has no port 77"));
  EXPECT_THAT(found("gpu0", {}, true), HasSubstr("2 nodes are named"));
  EXPECT_THAT(found("leaf0 port 3", 4, true), HasSubstr("is not the name"));
}

}  // namespace
}  // namespace pmad
