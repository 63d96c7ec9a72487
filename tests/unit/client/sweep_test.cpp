#include <gmock/gmock.h>

#include <sstream>

#include "counters/attributes.hpp"
#include "output/cable_rows.hpp"
#include "output/sweep_report.hpp"
#include "store/sweep_baseline.hpp"
#include "sweep/verdicts.hpp"
#include "topology/host_list.hpp"
#include "unit/fake_fabric.hpp"
#include "unit/swept_fabric.hpp"

namespace pmad {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

// Two adapters, cabled back to back. Only the far one has errors.
struct BackToBack {
  std::array<uint16_t, 2> lids{1, 2};
  bool swaps_at_first_read = false;

  std::vector<Mad> answer(const Mad& request, const Address& to) {
    if (class_of(request) == MadClass::perf_mgt && std::exchange(swaps_at_first_read, false))
      std::swap(lids[0], lids[1]);
    const size_t node =
        class_of(request) == kDirectedSmp ? request[7] : static_cast<size_t>(raw(to.path.lid) == lids[1]);
    Mad reply{};
    write_reply_header(request, Status::ok, reply);
    if (attribute_of(request) == Attribute::port_counters) {
      put(reply, kCounters[kSymbolErrors].in[kBasic].field, 5 * node);
    } else if (to.qpn == Qpn{0} && raw(attribute_of(request)) == raw(SmpAttribute::node_info)) {
      put(reply, in_data(16, 16), 0x0101);  // an adapter with one port
      put(reply, in_data(96, 64), 0x10 + node);
      put(reply, in_data(160, 64), 0x20 + node);
      put(reply, in_data(288, 8), 1);
    } else if (to.qpn == Qpn{0} && raw(attribute_of(request)) == raw(SmpAttribute::port_info)) {
      put(reply, in_data(128, 16), lids.at(node));
      put(reply, in_data(260, 4), PortState::active);
    }
    return {reply};
  }
};

TEST(Sweep, BeginsAgainWhenLidsChangeHandsWithinARound) {
  BackToBack subnet{.swaps_at_first_read = true};
  FakeFabric fabric([&](const Mad& request, const Address& to) { return subnet.answer(request, to); });
  SmpClient smp(fabric, 1s, 0);
  const NodeNames names;
  const Round round =
      Sweeper{[&]() -> Router& { return fabric.router; }, [&]() -> SmpClient& { return smp; }, names}.sweep(
          {});
  ASSERT_EQ(round.ports.size(), 2);
  EXPECT_EQ(round.ports[0].counters[kSymbolErrors], 0);
  EXPECT_EQ(round.ports[1].counters[kSymbolErrors], 5);
  EXPECT_EQ(round.ports[1].lid, Lid{1});
}

TEST(Sweep, KeepsTheNameOfANodeThatFallsSilentDuringDiscovery) {
  BackToBack subnet;
  bool gives_names = true;
  FakeFabric fabric([&](const Mad& request, const Address& to) {
    std::vector<Mad> replies = subnet.answer(request, to);
    if (to.qpn != Qpn{0} || raw(attribute_of(request)) != raw(SmpAttribute::node_description)) return replies;
    put(replies[0], in_data(0, 8), uint8_t{'n'});
    return gives_names ? replies : std::vector<Mad>();
  });
  SmpClient smp(fabric, 1s, 0);
  const NodeNames names;
  const Sweeper sweeper{[&]() -> Router& { return fabric.router; }, [&]() -> SmpClient& { return smp; },
                        names};
  const Round first = sweeper.sweep({});
  gives_names = false;
  EXPECT_EQ(sweeper.sweep({}).ports.at(1).self.node->name, "");
  EXPECT_EQ(sweeper.sweep(first.ports).ports.at(1).self.node->name, "n");
}

TEST(Findings, CongestionIsAShareOfTimeAndAFaultOnlyByThreshold) {
  const Ports before = star_of(2);
  Ports after = before;
  for (FabricPort& port : after) port.counters.read_at += 2s;
  after[0].counters.set(kXmitWait, 2'500'000'000);  // 0.16 ns each
  after[0].counters.set(kXmitData, 15'000'000'000);
  after[1].counters.set(kXmitWait, 1'000'000);
  after[3].counters.set(kXmitWait, 1'000'000);
  Criteria criteria{.previous = &before};
  const std::string table = table_of(after, criteria);
  EXPECT_THAT(table,
              ContainsRegex("\\(congested\\) leaf port 1 [^(]* PortXmitWait 20% of the time,\\s+load 60%"));
  EXPECT_THAT(table, ContainsRegex("\\(congested\\) host2 [^(]* PortXmitWait at 500 k/s,\\s+load 0%\n"))
      << "no tick is known";
  EXPECT_THAT(table, HasSubstr("no fault"));
  criteria.thresholds["PortXmitWait"] = 1'000'000;
  EXPECT_THAT(table_of(after, criteria), HasSubstr("1 fault"));
}

TEST(Findings, ABaselineOfTheLastReleaseHidesWhatIsOld) {
  const std::string port = R"("guid":"0x1","node_guid":"0x1","node":"leaf","lid":3,)";
  const std::string round =
      R"({"complete":true,"seconds":0.1,"missing":[],"ports":[{)" + port +
      R"("port":1,"peer":null,"counters":{"PortRcvErrors":4,"SymbolErrorCounter":9}},{)" + port +
      R"("port":2,"peer":{"guid":"0x999","port":1,"node_guid":"0x999","node":"gone"},"counters":{}}]})";
  const Ports baseline = parse_baseline(R"({"complete":true,"missing":[],"ports":[]})"
                                        "\r\n" +
                                            round + "\r\n",
                                        "old", {}, 0);
  Ports ports = star_of(3);
  ports[0].counters.set(kRcvErrors, 17);
  ports[0].counters.set(kSymbolErrors, 9);
  for (const size_t pulled : {1, 2})
    ports[pulled] = {.self = ports[pulled].self, .link = LinkInfo{}, .discovered = true};
  ports.resize(4);
  remember_cables(ports, baseline);
  EXPECT_THAT(table_of(ports, {.since = &baseline}),
              testing::MatchesRegex("[^\n]*\ndown +leaf port 2 +gone port 1 +the link is down\n"
                                    "errors +leaf port 1 +host1 mlx5_0 port 1 +PortRcvErrors \\+13\n"
                                    "4 of 4 ports read: 2 new faults\n"));
  for (const std::string& bad : {std::string(), std::string("[]"), std::string(R"({"ports":[]})"),
                                 round.substr(0, 150), std::string(100'000, '[')}) {
    EXPECT_THAT([&] { parse_baseline(bad, "old", {}, 0); },
                testing::ThrowsMessage<std::runtime_error>(HasSubstr("old is not")));
  }
}

TEST(Findings, AMovedCableIsNotDownAndAReplacedHostIsNotMissing) {
  const Ports earlier = star_of(3);
  Ports ports = earlier;
  ports[0].peer.reset();
  ports[0].link = LinkInfo{};
  ports[1].peer = ports[3].self;  // host1 is now where host2 was
  ports[3].peer = ports[1].self;
  ports.erase(ports.begin() + 4);
  remember_cables(ports, earlier);
  add_unreached(ports, earlier);
  EXPECT_EQ(table_of(ports), "5 of 5 ports read: no fault\n");
}

TEST(Findings, FitEightyColumnsAndTellNamesakesApart) {
  Ports ports = star_of(2, std::string(64, 'x'));
  for (FabricPort& port : ports) port.counters.values.fill(UINT64_MAX / 2);
  const std::string table = table_of(ports);
  EXPECT_THAT(table, HasSubstr("xx... 0x0000000000000102 port 1"));
  std::istringstream lines(table);
  for (std::string line; std::getline(lines, line);) EXPECT_LE(line.size(), 80) << line;
}

TEST(Findings, NamesWithAccentsKeepTheColumns) {
  std::string table;
  write_cable_rows({{"down", "nœud-é", "a", {"x"}}, {"down", "node-e", "b", {"y"}}},
                   [&](std::string_view line) { table += line; });
  EXPECT_EQ(table, "down        nœud-é  a  x\ndown        node-e  b  y\n");
}

TEST(Findings, AHostsVerdictIsToldOnceAndStandsInForItsCounts) {
  Ports ports = star_of(2);
  const std::vector<Finding> verdict{{.kind = FindingKind::link_down,
                                      .severity = Severity::fault,
                                      .port = "mlx5_1/1",
                                      .host_text = "link went down"},
                                     {.kind = FindingKind::not_active,
                                      .severity = Severity::fault,
                                      .port = "mlx5_2/1",
                                      .host_text = "link is down"}};
  HostVerdicts verdicts;
  for (const size_t rail : {0, 1}) {
    ports[2 + rail].pmad = std::make_shared<PmadFacts>(PmadFacts{1, "gpu", fmt::format("mlx5_{}/1", rail)});
    verdicts[ports[2 + rail].key()] = verdict;
    ports[2 + rail].counters.set(kSymbolErrors, 500);
  }
  share_out_verdicts(ports, verdicts);
  EXPECT_THAT(
      table_of(ports, {}, verdicts),
      testing::MatchesRegex("[^\n]*\nunhealthy +host1 mlx5_0 port 1 +leaf port 1 +mlx5_2/1: link is down\n"
                            "unhealthy +host2 mlx5_0 port 1 +leaf port 2 +link went down\n.*2 faults\n"));
}

TEST(Findings, NothingIsCountedFromOneAgentToAnother) {
  const Ports before = star_of(1);
  Ports after = before;
  after[1].pmad = std::make_shared<PmadFacts>();
  after[1].counters.set(kSymbolErrors, 5);
  EXPECT_THAT(table_of(after, {.previous = &before}), HasSubstr("SymbolErrorCounter 5\n"));
}

TEST(HostList, HasAddressesNamesAndRangesAsPeopleSaveThem) {
  EXPECT_THAT(
      parse_host_list(
          "\xef\xbb\xbf# rack 4\r\n192.0.2.9/30\r gpu-7.example # spare\n\n192.0.2.9\nFD00::2/127", "hosts"),
      testing::UnorderedElementsAre("192.0.2.9", "192.0.2.10", "gpu-7.example", "fd00::2", "fd00::3"));
  EXPECT_EQ(parse_host_list("fd00::/112", "hosts").size(), 65536);
  for (const char* bad :
       {"10.0.0.0/15", "fd00::/64", "::/0", "10.0.0.1/33", "10.0.0.256", "224.0.0.1", "a b", "gpu/24"}) {
    EXPECT_THAT([&] { parse_host_list(fmt::format("gpu1\n{}\n", bad), "hosts"); },
                testing::ThrowsMessage<std::runtime_error>(HasSubstr("hosts:2: ")))
        << bad;
  }
}

}  // namespace
}  // namespace pmad
