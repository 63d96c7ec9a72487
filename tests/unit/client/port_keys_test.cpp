// Key files, and which key goes to which port.
#include <gmock/gmock.h>

#include <set>

#include "client/remote_agent.hpp"
#include "site/key_files.hpp"
#include "subnet/discovery.hpp"
#include "subnet/key_clues.hpp"
#include "unit/fake_fabric.hpp"
#include "unit/responder_rig.hpp"

namespace pmad {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(KeyFiles, AreReadAsOpenSmWritesThemAndAsPeopleEditThem) {
  EXPECT_EQ(parse_keys("0x0000000000000002 0xffffffffffffffff\n\n0x3 0x0000000000000000\n\n"
                       "4\t5 # by hand\r\n0x4 0x5",
                       "keys"),
            (PortKeys{{Guid{2}, UINT64_MAX}, {Guid{4}, 5}}));
  EXPECT_EQ(parse_neighbors("0x0000000000000002:1 0x0000000000000003:17\n\n0x3:17\t0x2:1\r\n", "neighbors"),
            (Neighbors{{{Guid{2}, 1}, Guid{3}}, {{Guid{3}, 17}, Guid{2}}}));
}

TEST(KeyFiles, AFaultNamesItsLineAndNoKey) {
  const auto names_line_2 = testing::ThrowsMessage<std::runtime_error>(
      testing::AllOf(testing::StartsWith("file:2: "), testing::Not(HasSubstr("777"))));
  for (const std::string line : {"0x3 777x", "0x777", "0x3 0x777 0x777", "0x3 0000000000000777", "0x3,0x777",
                                 "0x3 0x77777777777777777", "0x2 0x777"})
    EXPECT_THAT([&] { parse_keys("0x2 0x1\n" + line, "file"); }, names_line_2) << line;
  for (const std::string line : {"0x3 0x777", "0x3:1", "0x3:256 0x4:1", "0x3:1 0x4:", "0x2:1 0x777:1"})
    EXPECT_THAT([&] { parse_neighbors("0x2:1 0x1:1\n" + line, "file"); }, names_line_2) << line;
}

// Adapter 1 sweeps. It is on switch 10, which has two cables to switch 20. Adapter 2 has a port on each
// switch, with the GUIDs 2 and 3. A port's M_Key is 100 times its GUID.
class KeyedSwitches : public testing::Test {
 protected:
  using End = std::pair<uint64_t, uint8_t>;

  KeyedSwitches() {
    for (const auto& [a, b] : std::map<End, End>{{{1, 1}, {10, 1}},
                                                 {{10, 2}, {20, 2}},
                                                 {{10, 3}, {20, 3}},
                                                 {{2, 1}, {10, 4}},
                                                 {{3, 2}, {20, 4}}}) {
      cables[a] = b;
      cables[b] = a;
    }
    for (const auto& [near, far] : cables) {
      files.m.entries[Guid{near.first}] = 100 * near.first;
      files.neighbors.entries[{Guid{near.first}, near.second}] = Guid{far.first};
    }
    smp.keys().use(files, Guid{1});
  }

  std::map<End, End> cables;
  bool drops_misses = true;                        // or answers, as at protection levels 0 and 1
  std::set<std::pair<uint64_t, uint64_t>> misses;  // GUID and key
  FabricKeys files{.m = {.name = "guid2mkey"}};
  FakeFabric fabric{[this](const Mad& request, const Address&) { return answer(request); }};
  SmpClient smp{fabric, 1s, 0};

 private:
  std::vector<Mad> answer(const Mad& request) {
    End at{1, 1};
    for (size_t hop = 1; hop <= request[7]; ++hop) at = cables.at({at.first, request[128 + hop]});
    const auto [guid, arrival] = at;
    if (const uint64_t key = get(request, Field{24 * 8, 64}); key != 100 * guid) {
      misses.emplace(guid, key);
      if (drops_misses) return {};
    }
    Mad reply{};
    write_reply_header(request, Status::ok, reply);
    if (raw(attribute_of(request)) == raw(SmpAttribute::node_info)) {
      put(reply, in_data(16, 16), guid >= 10 ? 0x0204 : 0x0102);  // its type and its number of ports
      put(reply, in_data(96, 64), guid == 3 ? 2 : guid);
      put(reply, in_data(160, 64), guid);
      put(reply, in_data(288, 8), arrival);
    } else if (raw(attribute_of(request)) == raw(SmpAttribute::port_info)) {
      const bool has_cable = cables.contains({guid, get<uint8_t>(request, header::kModifier)});
      put(reply, in_data(260, 4), has_cable ? PortState::active : PortState::down);
    }
    return {reply};
  }
};

TEST_F(KeyedSwitches, AfterDiscoveryEachNodeAndEachCableHasItsKeyWithoutTheNeighbors) {
  const Ports ports = discover(smp);
  ASSERT_EQ(ports.size(), 11);
  files.neighbors.entries.clear();
  size_t routes = 0;
  for (const Port& port : ports) {
    DirectedRoute route = port.self.node->route.value_or(DirectedRoute());
    EXPECT_TRUE(smp.run(smp.get(route, SmpAttribute::port_info)));
    if (!port.self.node->is_switch() || !port.peer) continue;
    route.push_back(port.self.port);
    EXPECT_TRUE(smp.run(smp.get(route, SmpAttribute::port_info, port.peer->port)));
    ++routes;
  }
  EXPECT_EQ(routes, 7);
  EXPECT_THAT(misses, testing::IsEmpty());
}

TEST_F(KeyedSwitches, TheRoundBeforeServesOnlyWhereTheFileIsSilent) {
  const Ports before = discover(smp);
  files.neighbors.entries.clear();
  EXPECT_EQ(discover(smp, before).size(), 11);

  for (const auto& [adapter, port] : std::map<End, End>{{{2, 1}, {20, 4}}, {{3, 2}, {10, 4}}}) {
    cables[adapter] = port;
    cables[port] = adapter;
    files.neighbors.entries[{Guid{port.first}, port.second}] = Guid{adapter.first};
  }
  EXPECT_EQ(discover(smp, before).size(), 11);
  EXPECT_THAT(misses, testing::IsEmpty());
}

TEST_F(KeyedSwitches, AWrongNeighborCostsOneKeyAndIsNamed) {
  files.neighbors.entries[{Guid{20}, 4}] = Guid{2};
  EXPECT_THAT(m_key_clues(discover(smp), smp.keys()),
              ElementsAre(testing::ContainsRegex("port 4 is silent: .*guid2mkey.* the cable has moved")));
  EXPECT_THAT(misses, ElementsAre(std::pair(3, 200)));
}

TEST_F(KeyedSwitches, ANodeThatAnswersAnyKeyGetsItsOwnFromThenOn) {
  drops_misses = false;
  files.neighbors.entries[{Guid{20}, 4}] = Guid{2};
  discover(smp);
  EXPECT_EQ(smp.keys().key_for(DirectedRoute{1, 2, 4}), 300);
}

TEST_F(KeyedSwitches, ALidHasAKeyOnceItsGuidIsKnown) {
  EXPECT_EQ(smp.keys().key_for(Lid{7}), 0);
  smp.keys().learn(Lid{7}, Guid{20});
  EXPECT_EQ(smp.keys().key_for(Lid{7}), 2000);
}

TEST(PmKey, FollowsARedirectOnlyWithinItsPortAndOnlyInPerfMgt) {
  for (const auto& [to_lid, key_there] : std::map<uint16_t, uint64_t>{{4, 0x44}, {5, 0}, {8, 0}}) {
    std::set<std::tuple<MadClass, Qpn, uint64_t>> seen;
    FakeFabric fabric([&, lid = Lid{to_lid}](const Mad& request, const Address& to) -> std::vector<Mad> {
      seen.emplace(class_of(request), to.qpn, get(request, Field{24 * 8, 64}));
      if (class_of(request) != MadClass::perf_mgt) return {};
      Mad reply{};
      write_reply_header(request, to.qpn == kQp1 ? Status::redirect : Status::ok, reply);
      if (to.qpn == kQp1)
        encode({.redirect = {.lid = lid, .pkey = PKey{0xffff}, .qpn = Qpn{9}, .qkey = kGsiQKey}}, reply);
      return {reply};
    });
    fabric.local.lmc = 1;
    const KeyFile<PortKeys> keys{{{Guid{4}, 0x44}, {Guid{5}, 0x55}}};
    Router router(fabric.requester, fabric.local, 0, &keys);
    RemoteAgent agent(router, router.address_of(Lid{4}, Guid{4}, {}), {});
    fabric.requester.run(agent.locate());
    fabric.requester.run(agent.read(1));
    EXPECT_THAT(seen, ElementsAre(std::tuple(MadClass::perf_mgt, kQp1, 0x44),
                                  std::tuple(MadClass::perf_mgt, Qpn{9}, key_there),
                                  std::tuple(MadClass::discovery, kQp1, 0)));
  }
}

TEST(PmKey, ChangesNothingInPmadsReplyAndIsNotSentBack) {
  ResponderRig rig;
  rig.sample(1, all_at(7));
  for (Mad request : {make_request(Method::get, Attribute::class_port_info), port_status_request(1),
                      counters_request(Method::get, kBasic, 1), counters_request(Method::get, kExtended, 1),
                      counters_request(Method::set, kBasic, 1)}) {
    const Mad plain = rig.ask(request);
    put(request, kPmKeyField, UINT64_MAX);
    rig.reply = {};
    EXPECT_EQ(rig.ask(request), plain);
    EXPECT_EQ(status_of(rig.reply), Status::ok);
    EXPECT_EQ(get(rig.reply, kPmKeyField), 0);
  }
}

}  // namespace
}  // namespace pmad
