#include "judge/thresholds.hpp"

#include <gmock/gmock.h>

namespace pmad {
namespace {

TEST(ThresholdFile, NumbersAreInCNotationAndTheLastLineWins) {
  const auto file = parse_thresholds(
      "# "
      "c\nSymbolErrorCounter=1\nPortRcvErrors=0x10\nVL15Dropped=010\nPortXmitWait=0\nSymbolErrorCounter=10\n",
      "t");
  EXPECT_EQ(file.thresholds,
            (Thresholds{
                {"SymbolErrorCounter", 10}, {"PortRcvErrors", 16}, {"VL15Dropped", 8}, {"PortXmitWait", 0}}));
  EXPECT_THAT(file.warnings, testing::IsEmpty());
}

TEST(ThresholdFile, ReadsTheSameHoweverItWasSaved) {
  for (const char* text :
       {"\xef\xbb\xbfPortRcvErrors=1\r\n\r\npacket_seq_err=2\r\n", "PortRcvErrors=1\rpacket_seq_err=2",
        "  PortRcvErrors = 1 # why\n\tpacket_seq_err\t=2 \n"}) {
    EXPECT_EQ(parse_thresholds(text, "t").thresholds,
              (Thresholds{{"PortRcvErrors", 1}, {"packet_seq_err", 2}}));
  }
}

TEST(ThresholdFile, AnUnknownNameWarnsAndABadNumberFails) {
  EXPECT_THAT(parse_thresholds("\r\nSymbolErrors=1\r\n", "t").warnings,
              testing::ElementsAre("t:2: SymbolErrors is no error counter, and is ignored"));
  for (const std::string value : {"", "=", "=-1", "=1,000", "=1.5", "=09", "=99999999999999999999"}) {
    EXPECT_THAT([&] { parse_thresholds("\nPortRcvErrors" + value, "t"); },
                testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("t:2: expected")));
  }
}

}  // namespace
}  // namespace pmad
