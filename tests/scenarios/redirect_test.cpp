// The redirect and the replies, byte by byte. Expected bytes are written out here, not made by the product.
#include "scenarios/scenario.hpp"

namespace lab {
namespace {

using Redirect = Scenario;

// Versions; extended width and PortXmitWait; 64-bit errors and RespTimeValue 18.
constexpr std::string_view kAnnounced = "01 01 1200 00000052";
constexpr std::string_view kOwnGid = "fe80000000000000 0200000000010201";

// GID, TC, SL, FL, LID, P_Key, QP, Q_Key.
std::string redirect_hex(std::string_view announced, std::string_view gid, const Way& way, uint16_t pkey,
                         uint32_t qp) {
  return fmt::format("{} {} {:02x} {:x} {:05x} {:04x} {:04x} 00{:06x} 80010000", announced, gid,
                     way.traffic_class, way.sl, way.flow_label, way.lid, pkey, qp);
}

// Asks on QP1 and then at the UD QP. Both replies must come back the way the request went.
void expect_redirect(Endpoint& client, const Way& way, std::string_view gid, uint16_t pkey, uint32_t qp) {
  SCOPED_TRACE(testing::PrintToString(way));
  const Packet asked = request(kGet, kClassPortInfo);
  const Arrival redirect = client.exchange(asked, way);
  EXPECT_EQ(to_hex(redirect.packet),
            to_hex(reply_to(asked, 0x0002, redirect_hex(kAnnounced, gid, way, pkey, qp))));
  EXPECT_EQ(redirect.from, way);

  const Arrival served = client.exchange(asked, way.at(qp));
  EXPECT_EQ(to_hex(served.packet), to_hex(reply_to(asked, 0, kAnnounced)));
  EXPECT_EQ(served.from, way.at(qp));
}

TEST_F(Redirect, FollowsPathBitsServiceLevelAndPartition) {
  const Daemon daemon;
  std::set<uint32_t> qps;
  // hca1 is a limited member of 0x0456.
  for (const auto& [ours, theirs] :
       {std::pair<uint16_t, uint16_t>{0xffff, 0xffff}, {0x8123, 0x8123}, {0x8456, 0x0456}}) {
    Endpoint client("hca0/1", ours);
    const uint32_t qp = daemon.qp("hca1/1", theirs);
    qps.insert(qp);
    for (uint8_t sl = 0; sl < 16; ++sl) {
      const Way way{.lid = static_cast<uint16_t>(lid_of("hca1/1") + (sl % 4)),
                    .sl = sl,
                    .path_bits = static_cast<uint8_t>(sl / 4)};
      expect_redirect(client, way, kOwnGid, theirs, qp);
    }
  }
  EXPECT_EQ(qps.size(), 3);
}

TEST_F(Redirect, NamesTheGidThatWasAskedWithItsClassAndLabel) {
  const Daemon daemon;
  wire("hca1/1", "guid2", 0x99);
  Endpoint client;
  Way way{.lid = static_cast<uint16_t>(lid_of("hca1/1") + 1),
          .sl = 5,
          .gid = "fe80::200:0:1:201",
          .own_gid = "fe80::200:0:1:101",
          .traffic_class = 0xa7,
          .flow_label = 0xbcdef};
  expect_redirect(client, way, kOwnGid, 0xffff, daemon.qp());
  way.gid = "fe80::99";
  expect_redirect(client, way, "fe80000000000000 0000000000000099", 0xffff, daemon.qp());
  wire("hca1/1", "guid2", 0);
}

TEST_F(Redirect, OnRoceNamesTheAddressThatWasAskedAndNoLid) {
  const Roce roce;
  const Daemon daemon({.flags = "--port rxe0"});
  Endpoint client("rxe0/1");
  const uint32_t qp = daemon.qp("rxe0/1");
  const Way ipv6{.gid = "fd00::1", .own_gid = "fd00::1", .traffic_class = 0x28};
  const Way ipv4{.gid = "::ffff:192.0.2.1", .own_gid = "::ffff:192.0.2.1", .traffic_class = 0x28};
  for (const auto& [way, gid, echoed] : {std::tuple(ipv6, "fd00000000000000 0000000000000001", ipv6),
                                         std::tuple(ipv4, "0000000000000000 0000ffffc0000201", Way{})}) {
    const Packet asked = request(kGet, kClassPortInfo);
    EXPECT_EQ(to_hex(client.ask(asked, way)),
              to_hex(reply_to(asked, 0x0002, redirect_hex("01 01 0400 00000052", gid, echoed, 0xffff, qp))));
    const Arrival served = client.exchange(request(kGet, kPortCountersExt), way.at(qp));
    EXPECT_EQ(status_of(served.packet), 0);
    EXPECT_EQ(served.from.qp, qp);
    EXPECT_EQ(served.from.gid, way.gid);
  }
}

TEST_F(Redirect, DiscoveryGivesTheSameRedirectWhereTheDriverAnswers) {
  const Daemon daemon({.flags = "--port hca2"});
  daemon.probed("hca2/1");
  Endpoint client("hca0/1", 0x8123);
  const Way way{.lid = static_cast<uint16_t>(lid_of("hca2/1") + 3), .sl = 9};
  const Packet asked = discovery_request();
  Packet expected = reply_to(asked, 0x0002,
                             redirect_hex(kAnnounced, "fe80000000000000 0200000000010301", way, 0x8123,
                                          daemon.qp("hca2/1", 0x8123)));
  poke(expected, 37, 3, 0x02504d);
  EXPECT_EQ(to_hex(client.ask(asked, way)), to_hex(expected));
}

TEST_F(Redirect, IsLeftOutWhereTheConfigurationSays) {
  const Daemon daemon(
      {.config = "partitions = [0x7fff]\nresp_time_value = 12\n[port.\"hca1/2\"]\nredirect = false\n"});
  const auto expect_plain_answer = [](const char* port, uint16_t pkey) {
    const Packet asked = request(kGet, kClassPortInfo);
    EXPECT_EQ(Endpoint("hca0/1", pkey).ask(asked, {.lid = lid_of(port)}),
              reply_to(asked, 0, "01 01 1200 0000004c"));
  };
  expect_plain_answer("hca1/1", 0x8123);
  expect_plain_answer("hca1/2", 0xffff);
  EXPECT_EQ(redirect_qp(Endpoint().ask(request(kGet, kClassPortInfo), {.lid = lid_of("hca1/1")})),
            daemon.qp());
  EXPECT_EQ(daemon.probed("hca1/2")["redirects"], false);
}

Packet changed(Packet mad, size_t at, uint8_t value) {
  mad[at] = value;
  return mad;
}

TEST_F(Redirect, RefusalsComeInOrderAndCarryNothingOfTheRequest) {
  const Daemon daemon;
  Endpoint client;
  // Everything is wrong at first, and is mended one thing at a time.
  Packet mad = request(0x10, 0x15, 9);
  mad[2] = 2;
  mad[23] = 1;
  std::fill(mad.begin() + kData + 2, mad.end(), 0xee);
  const auto expect_refusal = [&](uint16_t status) {
    EXPECT_EQ(client.ask(mad, daemon.way()), reply_to(mad, status));
  };
  expect_refusal(0x0004);
  mad[2] = 1;
  expect_refusal(0x0008);
  mad[3] = kSet;
  expect_refusal(0x000c);
  mad[17] = kClassPortInfo;
  expect_refusal(0x000c);
  mad[17] = kPortCounters;
  expect_refusal(0x001c);
  mad[23] = 0;
  expect_refusal(0x001c);
  mad[kData + 1] = 0xff;
  expect_refusal(0x001c);
  EXPECT_EQ(daemon.status()["sets"], 0);
}

TEST_F(Redirect, WhatIsNoRequestGetsNoReply) {
  const Daemon daemon;
  Endpoint client;
  const Packet good = request(kGet, kPortCounters);
  for (const Packet& mad :
       {changed(good, 3, kGetResp), changed(good, 3, 0x03), changed(good, 3, 0x05), changed(good, 3, 0x07),
        changed(good, 1, 0x03), changed(good, 0, 2), Packet(good.begin(), good.end() - 1)}) {
    client.send(mad, daemon.way());
  }
  EXPECT_FALSE(client.receive(400ms));
  const Json drops = daemon.status()["drops"];
  EXPECT_EQ(drops["not_a_request"], 4);
  EXPECT_EQ(drops["other_class"], 1);
  EXPECT_EQ(drops["base_version"], 1);
  EXPECT_EQ(drops["too_short"], 1);

  Packet oversized = good;
  oversized.resize(4096, 0xee);
  EXPECT_EQ(status_of(client.ask(oversized, daemon.way())), 0);
  EXPECT_EQ(daemon.status()["qp_recoveries"], 0);
}

}  // namespace
}  // namespace lab
