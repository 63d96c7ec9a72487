// What only pmad knows, asked from another host.
#include "harness/whole_numbers.hpp"
#include "scenarios/scenario.hpp"

namespace lab {
namespace {

using InBand = Scenario;

Result from_hca0(std::string_view command, std::string_view port, std::string_view flags = "") {
  return run("pmactl {} -C hca0 {} {}", command, flags, lid_of(port));
}

Json json_from_hca0(std::string_view command, std::string_view port, std::string_view flags = "") {
  return Json::parse(from_hca0(command, port, fmt::format("--json {}", flags)).out);
}

TEST_F(InBand, DriverCountersAndTotalsComeFromPmadWhereTheDriverAnswers) {
  wire("hca2/1", "symbol_error", 21);
  EXPECT_THAT(from_hca0("query --driver", "hca2/1"), FailsWith(1, "no pmad answers"));
  const Daemon daemon({.flags = "--port hca2 --port hca1/2"});
  must("pmactl reset -C hca0 {}", lid_of("hca2/1"));
  wire("hca2/1", "out_of_buffer", 77);
  wire("hca1/2", "port_rcv_errors", 5);
  const Json since_reset = json_from_hca0("query --driver", "hca2/1");
  EXPECT_EQ(since_reset["counters"]["SymbolErrorCounter"], 0);
  EXPECT_EQ(since_reset["driver_counters"]["out_of_buffer"], 77);
  EXPECT_EQ(json_from_hca0("query --totals", "hca2/1")["counters"]["SymbolErrorCounter"], 21);
  EXPECT_EQ(json_from_hca0("query --device hca1/2", "hca2/1")["counters"]["PortRcvErrors"], 5);
  EXPECT_THAT(from_hca0("query --device hca1/1", "hca2/1"), FailsWith(1, "pmad serves no such port"));

  const Process watch(fmt::format("pmactl watch --driver -C hca0 -i 0.2 {}", lid_of("hca2/1")));
  ASSERT_TRUE(eventually([&] { return occurrences(watch.out(), "pkt/s") > 0; }));
  wire("hca2/1", "packet_seq_err", 3);
  EXPECT_TRUE(eventually([&] { return whole_occurrences(watch.out(), "packet_seq_err +3") == 1; }))
      << watch.out() << watch.err();
}

// By the format in pmad-protocol(7) alone.
TEST_F(InBand, AnotherClientReadsAHundredDriverCountersInOneRoundTrip) {
  constexpr size_t kParts = 32;
  const CounterTree tree;
  tree.fill("hca1/1", 0);
  for (int counter = 0; counter < 100; ++counter)
    tree.set("hca1/1", fmt::format("../hw_counters/some_long_counter_name_{}", counter), 4'000'000'000);
  tree.write("hca1/1", "../hw_counters/\x1b[2J", "1\n");
  const Daemon daemon({.config = tree.config() + "max_age_ms = 60000\n", .flags = "--port hca1/1"});
  const Way way = daemon.way();
  Endpoint client;
  const std::string question = R"({"command":"totals","driver":true})";
  const auto read_in_one_round = [&] {
    for (size_t part = 0; part < kParts; ++part) {
      Packet asked = request(kGet, 0xff71);
      std::ranges::copy(from_hex(fmt::format("01 00 {:04x} 00000007 {:08x}", part, question.size())),
                        asked.begin() + kData);
      if (part == 0) std::ranges::copy(question, asked.begin() + 80);
      client.send(asked, way);
    }
    std::string text(kParts * 176, 0);
    size_t size = text.size();
    for (size_t part = 0; part < kParts; ++part) {
      const Packet reply = client.receive(3s).value_or(Arrival{Packet(256)}).packet;
      std::copy(reply.begin() + 80, reply.end(), &text.at(176 * peek(reply, kData + 2, 2)));
      size = std::min<size_t>(size, peek(reply, kData + 8, 4));
    }
    return text.substr(0, size);
  };
  std::string answer;
  ASSERT_TRUE(eventually([&] { return !(answer = read_in_one_round()).empty(); }))
      << "a slow sample gives 'not yet'";
  EXPECT_EQ(Json::parse(answer)["result"]["driver_counters"].size(), 100);
  EXPECT_EQ(json_from_hca0("query --driver", "hca1/1")["driver_counters"],
            Json::parse(answer)["result"]["driver_counters"]);
}

TEST_F(InBand, ADeadRailIsExplainedOverALiveOne) {
  const Daemon daemon({.flags = "--port hca1/1 --port hca2"});
  EXPECT_EQ(from_hca0("check --whole-host", "hca1/1").status, 0);
  for (const char* port : {"hca2/1", "hca1/2"}) wire(port, "link", 0);
  ASSERT_TRUE(eventually([&] { return occurrences(daemon.pmactl("events -C hca2").out, "down") > 0; }));

  EXPECT_EQ(from_hca0("check", "hca1/1").status, 0) << "the port that is asked is well";
  const Result verdict = from_hca0("check --device hca2", "hca1/1");
  EXPECT_EQ(verdict.status, 1);
  EXPECT_EQ(verdict.out, daemon.pmactl("check -C hca2").out);
  EXPECT_EQ(from_hca0("events --device hca2", "hca1/1").out, daemon.pmactl("events -C hca2").out);
  EXPECT_EQ(from_hca0("check --expect-rate 400", "hca1/1").status, 1);

  // hca1/2 is watched, and not served.
  EXPECT_THAT(daemon.pmactl("check -v").out, HasSubstr("hca1/2"));
  EXPECT_THAT(from_hca0("check -v --whole-host", "hca1/1").out,
              testing::AllOf(HasSubstr("hca2/1"), Not(HasSubstr("hca1/2"))));
  EXPECT_THAT(from_hca0("events --device '*'", "hca1/1").out,
              testing::AllOf(HasSubstr("hca2/1"), Not(HasSubstr("hca1/2"))));
  EXPECT_EQ(from_hca0("check --device hca1/2", "hca1/1").status, 2);
  EXPECT_EQ(run("pmactl check -C hca0 -t 100 999").status, 2) << "silence is unknown";
  for (const char* port : {"hca2/1", "hca1/2"}) wire(port, "link", 1);
  stop_subnet();  // the next one makes them active
}

TEST_F(InBand, AKeyTurnsTheExtraAttributesOff) {
  const Daemon daemon({.config = "[port.\"hca1/2\"]\nextra_attributes = false\n"});
  // That is also how the first release refuses them.
  for (const uint16_t attribute : std::to_array<uint16_t>({0xff70, 0xff71})) {
    const Packet asked = request(kGet, attribute);
    EXPECT_EQ(Endpoint().ask(asked, daemon.way("hca1/2")), reply_to(asked, 0x000c));
  }
  EXPECT_THAT(from_hca0("query --totals", "hca1/2"), FailsWith(1, "extra_attributes = false"));
  EXPECT_EQ(json_from_hca0("query", "hca1/2")["host"], Json());
  EXPECT_THAT(from_hca0("query --device hca1/2", "hca1/1"), FailsWith(1, "no such port"));
  EXPECT_THAT(from_hca0("events --device hca1/2", "hca1/1"), FailsWith(1, "no such port"));
}

TEST_F(InBand, DoctorSettlesWhatOnlyASecondHostCan) {
  EXPECT_EQ(from_hca0("doctor", "hca1/1").status, 1) << "nobody answers";
  EXPECT_EQ(json_from_hca0("doctor", "hca2/1")["partitions"][0]["passes_discovery"], Json());
  const Daemon daemon({.flags = "--port hca1 --port hca2"});
  EXPECT_EQ(json_from_hca0("doctor", "hca1/1")["partitions"][0]["answered_by"], "pmad");
  const Json found = json_from_hca0("doctor", "hca2/1");
  EXPECT_EQ(found["pmad"]["port"], "hca2/1");
  ASSERT_EQ(found["partitions"].size(), 3);
  for (const Json& partition : found["partitions"]) {
    EXPECT_EQ(partition["answered_by"], "driver");
    EXPECT_EQ(partition["passes_discovery"], true);
    EXPECT_EQ(partition["qp_answers"], true);
  }
  wire("hca2", "drop_ud", 1);
  const Result unreachable = from_hca0("doctor -t 300 --pkey 0x123", "hca2/1");
  EXPECT_EQ(unreachable.status, 1);
  EXPECT_THAT(unreachable.out, HasSubstr(fmt::format("QP {} does not answer in partition 0x8123",
                                                     daemon.qp("hca2/1", 0x8123))));
}

TEST_F(InBand, ANamedQpGetsPastFirmwareThatDropsDiscovery) {
  wire("hca2", "drop_discovery", 1);
  const Daemon daemon({.flags = "--port hca2"});
  EXPECT_EQ(json_from_hca0("query", "hca2/1")["agent"], "other");
  EXPECT_THAT(from_hca0("doctor", "hca2/1").out, HasSubstr("not passed on; give each command --qp"));
  const std::string qp = fmt::format("--qp {}", daemon.qp("hca2/1"));
  EXPECT_EQ(json_from_hca0("query --driver", "hca2/1", qp)["agent"], "pmad");
  for (const char* command : {"reset", "watch -c 1 -i 0.1", "check", "events", "doctor"})
    EXPECT_EQ(from_hca0(command, "hca2/1", qp).status, 0) << command;
  EXPECT_GT(daemon.status("hca2/1")["sets"], 0);
}

}  // namespace
}  // namespace lab
