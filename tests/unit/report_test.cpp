#include <gmock/gmock.h>

#include "base/rate_limiter.hpp"
#include "base/text.hpp"
#include "report/node_names.hpp"
#include "report/prometheus.hpp"
#include "report/rates.hpp"

namespace pmad {
namespace {

TEST(Text, ControlsOverridesAndBrokenUtf8AreEscaped) {
  EXPECT_EQ(printable("n\xc5\x93ud"), "n\xc5\x93ud");
  EXPECT_EQ(printable("\x1b\n\xc2\x9b\xff\xc0\x80"), R"(\x1b\x0a\xc2\x9b\xff\xc0\x80)");
  EXPECT_EQ(printable(std::string{'\xe2', '\x80', '\xae'}), R"(\xe2\x80\xae)");
}

TEST(Metrics, BytesOutgrowSixtyFourBitsAndLabelsStayText) {
  Metrics metrics("m");
  metrics.port_counter(kCounters[kXmitData], "ever", {{"node", "a\"\\\n"}}, UINT64_MAX);
  EXPECT_THAT(metrics.text(), testing::HasSubstr(R"(bytes_total{node="a\"\\\\x0a"} 73786976294838206460)"));
}

TEST(Rates, AreInHumanUnitsAndSurviveAReset) {
  Readings before;
  Readings after;
  before[kXmitData] = 1000;
  after[kXmitData] = 1000 + 6'250'000'000;
  before[kXmitPackets] = 1'000'000;
  after[kXmitPackets] = 24'000;
  const Change change = Change::between(before, after, 2s);
  EXPECT_EQ(change.rate_text(kXmitData), "100 Gb/s");
  EXPECT_EQ(change.rate_text(kXmitPackets), "12.0 kpkt/s");
  EXPECT_EQ(change.rate_text(kRcvData), "-");
}

TEST(NodeNames, ABadLineIsNamed) {
  EXPECT_EQ(parse_node_names("# c\n\n0xAB \"a b\"\n", "map"), (NodeNames{{Guid{0xab}, "a b"}}));
  EXPECT_THAT([] { parse_node_names("0x1 a\nrack b\n", "map"); },
              testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("map:2")));
}

TEST(RateLimiter, PassesABurstAndThenCountsWhatItHeldBack) {
  RateLimiter limiter(2, 10s);
  const Time start{1h};
  EXPECT_EQ(limiter.admit(start), 0);
  EXPECT_EQ(limiter.admit(start), 0);
  EXPECT_EQ(limiter.admit(start + 9s), std::nullopt);
  EXPECT_EQ(limiter.admit(start + 10s), 1);
}

}  // namespace
}  // namespace pmad
