// pmactl against a test agent that redirects in every form, and one that answers badly.
#include "harness/test_agent.hpp"
#include "scenarios/scenario.hpp"

namespace lab {
namespace {

class Following : public Scenario {
 protected:
  // Runs pmactl against an agent on QP1 of hca1/1.
  static Result against(const Script& qp1, std::string_view command = "query --json") {
    const Qp1Agent agent("hca1", 1, qp1);
    return run("pmactl {} -C hca0 -t 600 {}", command, lid_of("hca1/1"));
  }

  static Json read_through(const Script& qp1, std::string_view command = "query --json") {
    const Result result = against(qp1, command);
    EXPECT_EQ(result.status, 0) << result.err;
    return Json::parse(result.out);
  }

  static uint64_t value_of(const Json& result) { return result["counters"]["SymbolErrorCounter"]; }
};

TEST_F(Following, ALidBeatsTheGidAndBringsItsPartitionLevelAndKey) {
  UdAgent target("hca1/1", ordinary_pma(41), 0x8123, 0x1234);
  const Script redirect = redirect_everything({.lid = lid_of("hca1/1"),
                                               .gid = "fe80::200:0:1:301",
                                               .qp = target.qpn(),
                                               .pkey = 0x0123,
                                               .qkey = 0x1234,
                                               .sl = 7});
  const Json result = read_through(redirect);
  EXPECT_EQ(value_of(result), 41);
  EXPECT_EQ(result["agent"], "other");
  EXPECT_EQ(attribute_of(target.heard().at(0).packet), kClassPortInfo);
  EXPECT_EQ(target.heard().back().from.sl, 7);
  EXPECT_THAT(against(redirect, "query --transport umad"), FailsWith(1, "needs Q_Key 0x00001234"));
}

TEST_F(Following, LidZeroMeansTheGidWithItsClassAndLabel) {
  UdAgent target("hca1/1", ordinary_pma(42));
  const Script redirect = redirect_everything(
      {.gid = "fe80::200:0:1:201", .qp = target.qpn(), .traffic_class = 0x60, .flow_label = 0x12345});
  for (const char* command : {"query --json", "query --json --transport umad"}) {
    EXPECT_EQ(value_of(read_through(redirect, command)), 42);
    EXPECT_EQ(target.heard().back().from.traffic_class, 0x60);
    EXPECT_EQ(target.heard().back().from.flow_label, 0x12345);
  }
}

TEST_F(Following, ARedirectOfCountersComesAsClassPortInfo) {
  const UdAgent target("hca1/1", ordinary_pma(43));
  const Script redirect = redirect_everything({.lid = lid_of("hca1/1"), .qp = target.qpn()});
  const Script late = [&](const Packet& asked) {
    return (attribute_of(asked) == kClassPortInfo ? ordinary_pma(0) : redirect)(asked);
  };
  EXPECT_EQ(value_of(read_through(late)), 43);
}

TEST_F(Following, TwoHopsAreFollowedAndNoMore) {
  const auto to = [](const UdAgent& next) {
    return redirect_everything({.lid = lid_of("hca1/1"), .qp = next.qpn()});
  };
  const UdAgent last("hca1/1", ordinary_pma(44));
  const UdAgent second("hca1/1", to(last));
  const UdAgent first("hca1/1", to(second));
  EXPECT_EQ(value_of(read_through(to(second))), 44);
  EXPECT_THAT(against(to(first)), FailsWith(1, "redirects again"));
  EXPECT_THAT(against(redirect_everything({.lid = lid_of("hca1/1"), .qp = 1})),
              FailsWith(1, "redirects again"));
}

TEST_F(Following, UnusableRedirectsAreRefusedByName) {
  const uint16_t lid = lid_of("hca1/1");
  const std::vector<std::pair<RedirectTo, std::string>> cases{
      {{.qp = 9}, "neither a LID nor a GID"},
      {{.lid = lid, .qp = 0}, "QP 0"},
      {{.lid = lid, .qp = 0xffffff}, "QP 16777215"},
      {{.lid = 0xc001, .qp = 9}, "LID 49153"},
      {{.lid = 0xffff, .qp = 9}, "LID 65535"},
      {{.gid = "ff12::1", .qp = 9}, "multicast GID"},
      {{.lid = lid, .qp = 9, .pkey = 0x8777}, "P_Key 0x8777 is not in the table"},
      {{.lid = lid, .qp = 9}, "no answer from LID"},
  };
  for (const auto& [redirect, reason] : cases)
    EXPECT_THAT(against(redirect_everything(redirect)), FailsWith(1, reason));
}

TEST_F(Following, AnotherPortIsNamedAndResetOnlyWithFollow) {
  UdAgent target("hca2/1", ordinary_pma(45));
  const Script redirect = redirect_everything({.lid = lid_of("hca2/1"), .qp = target.qpn()});
  const auto sets = [&] {
    return std::ranges::count(target.heard(), kSet, [](const Arrival& heard) { return heard.packet[3]; });
  };
  EXPECT_THAT(against(redirect, "query").out,
              HasSubstr(fmt::format("LID {} QP {}, which is another port", lid_of("hca2/1"), target.qpn())));
  EXPECT_THAT(against(redirect, "reset"), FailsWith(1, "add --follow"));
  EXPECT_EQ(sets(), 0);
  EXPECT_EQ(against(redirect, "reset --follow").status, 0);
  EXPECT_GE(sets(), 1);
}

TEST_F(Following, WrongShortLateAndRepeatedRepliesAreIgnored) {
  Packet previous = request(kGet, kPortCounters);
  const Script unruly = [&](const Packet& asked) {
    const Packet right = ordinary_pma(46)(asked).front();
    const Packet decoy = ordinary_pma(666)(asked).front();
    std::vector<Packet> replies(5, decoy);
    replies[0].resize(100);
    replies[1][1] = 0x03;
    replies[2][3] = kGet;
    replies[3][17] = 0x15;
    replies[4] = ordinary_pma(666)(std::exchange(previous, asked)).front();
    replies.insert(replies.end(), {right, decoy});
    return replies;
  };
  const UdAgent target("hca1/1", unruly);
  EXPECT_EQ(value_of(read_through(redirect_everything({.lid = lid_of("hca1/1"), .qp = target.qpn()}))), 46);
  const Script refusing = [](const Packet& asked) { return std::vector<Packet>{reply_to(asked, 0x7f00)}; };
  EXPECT_THAT(against(refusing), FailsWith(1, "status 0x7f00"));
}

}  // namespace
}  // namespace lab
