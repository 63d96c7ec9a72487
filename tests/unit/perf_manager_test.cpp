#include <gmock/gmock.h>

#include "counters/state_format.hpp"
#include "sampling/claimed_hardware.hpp"
#include "unit/responder_rig.hpp"

namespace pmad {
namespace {

Mad manager_read(uint64_t tid = 1) {
  Mad request = counters_request(Method::get, kBasic, 1, kAllCounters);
  put(request, header::kTid, tid);
  return request;
}

Ledger ledger_at(uint64_t value) {
  Ledger ledger;
  ledger.absorb({.readings = all_at(value)});
  return ledger;
}

TEST(PerfManager, IsShownNothingUntilItIsStoredThatItReads) {
  ResponderRig rig;
  rig.sample(1, all_at(7));
  EXPECT_EQ(rig.offer(counters_request(Method::get, kBasic, 1)), Outcome::replied);
  EXPECT_FALSE(rig.ledgers[1].contents().has_manager) << "that was perfquery";
  EXPECT_FALSE(rig.responder.respond_at_once(manager_read(), rig.now, rig.reply));
  EXPECT_EQ(rig.offer(manager_read()), Outcome::must_wait);
  rig.finish_clears();
  EXPECT_EQ(rig.offer(manager_read()), Outcome::replied);
  EXPECT_EQ(rig.managers_noted, 1);
  EXPECT_TRUE(parse_state(format_state({"boot"}, rig.ledgers[1], {})).ledger.contents().has_manager);
}

TEST(PerfManager, SeesAfterAGapOnlyWhatWasCountedSince) {
  Ledger ledger = ledger_at(600);
  const Counts last_shown = ledger.totals();
  ledger.absorb({.readings = all_at(605)});
  EXPECT_FALSE(ledger.restart_for_manager(last_shown));
  EXPECT_EQ(ledger.since_clear(kBasic)[kSymbolErrors], 605) << "there was no manager to mislead";

  ledger.note_manager();
  ledger.clear(kBasic, CounterSet().set(kLinkDowns));
  EXPECT_TRUE(ledger.restart_for_manager(last_shown));
  for (const Counter counter : {kSymbolErrors, kXmitWait, kXmitData})
    EXPECT_EQ(ledger.since_clear(kBasic)[counter], 5);
  EXPECT_EQ(ledger.since_clear(kBasic)[kLinkDowns], 0) << "a later clear holds";
  for (const Counter counter : {kRcvData, kMulticastRcvPackets})
    EXPECT_EQ(ledger.since_clear(kExtended)[counter], 5);
  EXPECT_EQ(ledger.since_clear(kExtended)[kSymbolErrors], 605);
  EXPECT_EQ(ledger.totals(), ledger_at(605).totals());
  EXPECT_FALSE(ledger.restart_for_manager(ledger.totals())) << "it has not read since";
}

TEST(PerfManager, IsMadeToTimeOutOnceAndNobodyElseIs) {
  ManagerTimeout timeout;
  EXPECT_FALSE(timeout.drops(manager_read(1)));
  timeout.arm();
  EXPECT_FALSE(timeout.drops(counters_request(Method::get, kBasic, 1)));
  EXPECT_FALSE(timeout.drops(counters_request(Method::set, kBasic, 1, kAllCounters)));
  EXPECT_TRUE(timeout.drops(manager_read(2)));
  EXPECT_TRUE(timeout.drops(manager_read(2)));
  EXPECT_FALSE(timeout.drops(manager_read(3)));
}

TEST(HandBack, ResetsEachWholeGroupThatNoLongerMatchesTheHardware) {
  const auto after_clear = [](CounterAttribute attribute, Counter counter) {
    Ledger ledger = ledger_at(9);
    ledger.clear(attribute, CounterSet().set(counter));
    return to_reset_at_hand_back(ledger);
  };
  EXPECT_TRUE(to_reset_at_hand_back(ledger_at(9)).none());
  EXPECT_EQ(after_clear(kBasic, kLinkDowns), kErrorGroup | kCongestionGroup);
  EXPECT_TRUE(after_clear(kExtended, kLinkDowns).none()) << "no manager reads errors there";
  for (const CounterAttribute attribute : kCounterAttributes)
    EXPECT_EQ(after_clear(attribute, kXmitData), kTrafficGroup | kCastGroup);
}

TEST(HandBack, SendsOnlyWhatTheDriverServes) {
  const Capabilities wide{.mask = Capabilities::kExtendedWidth};
  EXPECT_THAT(reset_requests({}, 1, wide), testing::IsEmpty());
  EXPECT_THAT(reset_requests(kErrorGroup, 1, wide),
              testing::ElementsAre(counters_request(Method::set, kBasic, 1, kErrorGroup)));
  const Mad basic = counters_request(Method::set, kBasic, 2, kAllCounters);
  EXPECT_THAT(reset_requests(kAllCounters, 2, {}), testing::ElementsAre(basic));
  EXPECT_THAT(
      reset_requests(kAllCounters, 2, wide),
      testing::ElementsAre(basic, counters_request(Method::set, kExtended, 2, kTrafficGroup | kCastGroup)));
}

}  // namespace
}  // namespace pmad
