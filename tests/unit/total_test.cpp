#include <gtest/gtest.h>

#include "counters/ledger.hpp"

namespace pmad {
namespace {

using TimedReadings = std::vector<std::pair<Duration, uint64_t>>;

constexpr uint64_t kTerawords = uint64_t{1} << 40;
constexpr uint64_t kTopOf32Bits = uint64_t{1} << 32;

// On a 4X QDR link.
uint64_t total_after(Counter counter, const TimedReadings& series) {
  Ledger ledger;
  for (const auto& [at, reading] : series) {
    Sample sample{.at = Time{1h} + at, .link = {4, Speed::qdr}};
    sample.readings[counter] = reading;
    ledger.absorb(sample);
  }
  return ledger.totals()[counter];
}

TEST(Total, AFallThatPassesWithinASecondWasAMisreading) {
  EXPECT_EQ(total_after(kSymbolErrors, {{0s, 1000}, {5s, 0}, {5500ms, 0}, {6s, 1001}}), 1001);
  EXPECT_EQ(total_after(kSymbolErrors, {{0s, 1000}, {1s, 999}, {2s, 1000}, {3s, 5}, {4s, 1001}}), 1001);
}

TEST(Total, AFallThatStaysIsAReset) {
  EXPECT_EQ(total_after(kSymbolErrors, {{0s, 1000}, {1s, 0}, {3s, 3}, {4s, 1001}}), 2001);
  EXPECT_EQ(total_after(kXmitData, {{0s, kTerawords}, {1s, 5}, {3s, 1'000'000'000}}),
            kTerawords + 1'000'000'000);
}

TEST(Total, AFallToMoreThanTheLinkCouldCarryAddsNothing) {
  for (const Counter counter : {kXmitData, kRcvPackets, kXmitWait}) {
    TimedReadings series{
        {0s, kTerawords}, {1s, kTerawords - 100}, {3s, kTerawords - 100}, {24h, kTerawords - 100}};
    EXPECT_EQ(total_after(counter, series), kTerawords);
    series.emplace_back(25h, kTerawords + 50);
    EXPECT_EQ(total_after(counter, series), kTerawords + 50);
  }
}

TEST(Total, CountingGoesOnAfterALargeStepBack) {
  EXPECT_EQ(
      total_after(kXmitData,
                  {{0s, kTerawords}, {1s, kTerawords / 2}, {3s, kTerawords / 2}, {4s, (kTerawords / 2) + 9}}),
      kTerawords + 9);
}

TEST(Total, AnotherSourceCarriesOnFromItsOwnValue) {
  Ledger ledger;
  ledger.absorb({.readings = {7}, .source = "counters"});
  ledger.absorb({.readings = {5000}, .source = "hw_counters"});
  ledger.absorb({.readings = {5001}, .source = "hw_counters"});
  EXPECT_EQ(ledger.totals()[0], 8);
}

TEST(Total, AWrapIsTakenOnlyNearTheTopAndWithoutAGap) {
  const auto total_of = [](uint64_t before, bool wraps, bool gap) {
    Total total;
    total.absorb(before, Time{});
    if (gap) total.note_gap();
    for (const Duration at : {1s, 3s}) total.absorb(3, Time{at}, {.wraps_at_32_bits = wraps});
    return total.count() - before;
  };
  EXPECT_EQ(total_of(kTopOf32Bits - 5, true, false), 8);
  EXPECT_EQ(total_of(kTopOf32Bits - 5, false, false), 3);
  EXPECT_EQ(total_of(kTopOf32Bits - 5, true, true), 3);
  EXPECT_EQ(total_of(1000, true, false), 3);
}

TEST(LinkRate, IsReadFromSysfsUpToXdr) {
  EXPECT_EQ(LinkRate::parse("800 Gb/sec (4X XDR)"), (LinkRate{4, Speed::xdr}));
  EXPECT_EQ(LinkRate::parse("120 Gb/sec (12X FDR10)"), (LinkRate{12, Speed::fdr10}));
  EXPECT_EQ(LinkRate::parse("10 Gb/sec (4X)"), (LinkRate{4, Speed::sdr}));
  EXPECT_EQ(LinkRate::parse(""), std::nullopt);
  EXPECT_EQ((LinkRate{2, Speed::hdr}).gbps(), 100);
}

}  // namespace
}  // namespace pmad
