#include <gtest/gtest.h>

#include "pma/redirect.hpp"
#include "unit/responder_rig.hpp"

namespace pmad {
namespace {

Mad get_counters() { return counters_request(Method::get, kExtended, 0); }

TEST(Responder, StaleRequestsShareOneRefresh) {
  ResponderRig rig;
  rig.sample(1, all_at(1));
  rig.now += 200ms;
  for (int count = 0; count < 10; ++count) EXPECT_EQ(rig.offer(get_counters()), Outcome::must_wait);
  EXPECT_EQ(rig.samples_wanted, 1);

  rig.sample(1, all_at(2));
  EXPECT_EQ(rig.offer_again(get_counters()), Outcome::replied);
  EXPECT_EQ(get(rig.reply, in_data(64, 64)), 2);
  EXPECT_EQ(rig.samples_wanted, 1) << "a lone request starts no further sample";
}

TEST(Responder, AStreamOfRequestsMakesTheRefreshRunAhead) {
  ResponderRig rig;
  rig.sample(1, all_at(1));
  EXPECT_EQ(rig.offer(get_counters()), Outcome::replied);
  EXPECT_EQ(rig.samples_wanted, 1);
  const SampleTiming timing = time_sample(rig.now, rig.now + 3ms, 100ms);
  EXPECT_LT(timing.next_due + 3ms, timing.fresh_until);
}

TEST(Responder, RespondsAtOnceOnlyWhereTheFullReplyIsTheSame) {
  ResponderRig rig;
  Mad copied{};
  EXPECT_FALSE(rig.responder.respond_at_once(get_counters(), rig.now, copied)) << "there is no sample";
  rig.sample(1, all_at(7));
  EXPECT_FALSE(rig.responder.respond_at_once(get_counters(), rig.now, copied))
      << "nobody has asked for the next";
  rig.offer(get_counters());

  for (const CounterAttribute attribute : kCounterAttributes) {
    const Mad usual = counters_request(Method::get, attribute, 1);
    EXPECT_TRUE(rig.responder.respond_at_once(usual, rig.now, copied));
    EXPECT_FALSE(rig.responder.respond_at_once(usual, rig.now + 100ms, copied));
    for (size_t bit = 0; bit < kMadSize * 8; ++bit) {
      Mad request = usual;
      request[bit / 8] ^= static_cast<uint8_t>(1U << (bit % 8));
      if (!rig.responder.respond_at_once(request, rig.now, copied)) continue;
      ASSERT_EQ(screen(request, Ingress::ud), std::nullopt) << bit;
      ASSERT_EQ(rig.offer(request), Outcome::replied) << bit;
      ASSERT_EQ(rig.reply, copied) << bit;
    }
  }
}

TEST(Responder, PatienceEndsWithTheLastGoodSample) {
  ResponderRig rig;
  rig.sample(1, all_at(1));
  rig.now += 1s;
  EXPECT_EQ(rig.offer(get_counters()), Outcome::must_wait);
  rig.now += 99ms;
  EXPECT_EQ(rig.offer_again(get_counters()), Outcome::must_wait);
  rig.now += 1ms;
  EXPECT_EQ(rig.offer_again(get_counters()), Outcome::replied);
}

TEST(Responder, APortThatWasNeverSampledGetsSilenceAndNotZeros) {
  ResponderRig rig;
  rig.sample(1, all_at(1));
  const Mad sibling = counters_request(Method::get, kBasic, 2);
  EXPECT_EQ(rig.offer(sibling), Outcome::must_wait);
  rig.now += 100ms;
  EXPECT_EQ(rig.offer_again(sibling), Outcome::no_sample);
}

TEST(Responder, TheRestOfASlowSourceOverridesMaxAge) {
  ResponderRig rig;
  rig.sample(1, all_at(1), 1s);
  rig.now += 3900ms;
  EXPECT_EQ(rig.offer(get_counters()), Outcome::replied);
}

TEST(Pacing, TheRestIsAtMostFiveSeconds) {
  const Time ended{1h};
  EXPECT_EQ(time_sample(ended - 60s, ended, 100ms).rested_at, ended + 5s);
  EXPECT_EQ(time_sample(ended - 60s, ended, 100ms).next_due, ended + 5s);
}

TEST(Responder, APortWithNoReadableCounterGetsSilenceAndItsStatusSaysWhy) {
  ResponderRig rig;
  for (const bool had_counters : {false, true}) {
    if (had_counters) rig.sample(1, all_at(1));
    rig.sample(1, {});
    for (const CounterAttribute attribute : kCounterAttributes) {
      for (const Method method : {Method::get, Method::set})
        EXPECT_EQ(rig.offer(counters_request(method, attribute, 0)), Outcome::no_sample);
    }
    rig.now += 7ms;
    EXPECT_EQ(decode_port_status(rig.ask(port_status_request(0))),
              (PortStatus{.port = 1,
                          .no_counters = NoCounters::unreadable,
                          .age_ms = 8,
                          .absent = had_counters ? CounterSet() : kAllCounters}));
  }
}

TEST(Responder, ASetIsAnsweredOnlyOnceItIsStored) {
  ResponderRig rig;
  rig.sample(1, all_at(5));
  const Mad set = counters_request(Method::set, kBasic, 0, kAllCounters);
  EXPECT_EQ(rig.offer(set), Outcome::must_wait);
  rig.now += 10s;
  EXPECT_EQ(rig.offer_again(set), Outcome::must_wait);
  rig.finish_clears();
  EXPECT_EQ(rig.offer_again(set), Outcome::applied);
  EXPECT_EQ(rig.clears, 1);
}

TEST(Responder, AGetWithSelectBitsAndARefusedSetClearNothing) {
  ResponderRig rig;
  rig.sample(1, all_at(5));
  rig.read(kBasic, 0, Method::get, kAllCounters);
  EXPECT_EQ(status_of(rig.ask(counters_request(Method::set, kBasic, 3, kAllCounters))), Status::bad_field);
  EXPECT_EQ(rig.clears, 0);
}

// perfquery reads this field from the wrong place, so no scenario can check it.
TEST(Responder, Qp1DroppedHasItsOwnFieldsAndSelectBits) {
  ResponderRig rig;
  Readings readings = all_at(1);
  readings[kQp1Dropped] = 0x1234;
  rig.sample(1, readings);
  EXPECT_EQ(get(rig.ask(make_request(Method::get, Attribute::class_port_info)), in_data(16, 16)), 0x9200);
  EXPECT_EQ(get(rig.ask(make_request(Method::get, Attribute::port_counters)), in_data(160, 16)), 0x1234);
  EXPECT_EQ(get(rig.ask(get_counters()), in_data(1408, 64)), 0x1234);
  Mad set = make_request(Method::set, Attribute::port_counters);
  set[64 + 18] = 0x02;
  EXPECT_EQ(get(rig.ask(set), in_data(160, 32)), 1) << "VL15Dropped follows it, and stays";
}

TEST(Responder, ASourceWithoutTrafficCountersAnnouncesNoExtendedAttribute) {
  ResponderRig rig;
  rig.sample(1, {3});
  EXPECT_EQ(get(rig.ask(make_request(Method::get, Attribute::class_port_info)), in_data(16, 43)), 0);
  EXPECT_EQ(status_of(rig.ask(get_counters())), Status::bad_attribute);
}

TEST(Responder, SamplingIgnoresASecondOrderAndRefusesUnknownSelectors) {
  ResponderRig rig;
  rig.sample(1, all_at(1));
  const auto order = [&](uint16_t tag, uint16_t selector) {
    Mad set = make_request(Method::set, Attribute::samples_control);
    put(set, in_data(256, 32), 1000);
    put(set, in_data(288, 16), tag);
    put(set, in_data(304, 16), selector);
    return rig.ask(set);
  };
  EXPECT_EQ(status_of(order(1, 6)), Status::bad_field);
  EXPECT_EQ(get(order(2, 1), in_data(288, 16)), 2);
  EXPECT_EQ(get(order(3, 1), in_data(288, 16)), 2);
}

TEST(Partitions, FullMembershipWinsAndTheLimitSparesExistingQps) {
  EXPECT_EQ(
      choose_partitions(std::array{PKey{0x0123}, PKey{0}, PKey{0x8000}, PKey{0x8123}}, std::nullopt, {}),
      std::vector<uint16_t>{3});
  std::vector<PKey> table;
  for (uint16_t key = 0x8001; key <= 0x8020; ++key) table.push_back(PKey{key});
  const std::vector<uint16_t> chosen =
      choose_partitions(table, std::nullopt, std::array{PartitionQp{PKey{0x0020}, Qpn{9}}});
  EXPECT_EQ(chosen.size(), 16);
  EXPECT_EQ(chosen.front(), 31);
}

}  // namespace
}  // namespace pmad
