#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "api/remote_host.hpp"
#include "unit/inquiry/inquiry_rig.hpp"

namespace pmad {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

class Inquiring : public testing::Test, public InquiryRig {};

TEST_F(Inquiring, CarriesTextsOfEveryLengthBothWays) {
  for (const size_t size : {size_t{1}, inquiry::kPartSize - 3, inquiry::kPartSize, inquiry::kPartSize + 1,
                            inquiry::kMaxQuestionSize})
    EXPECT_EQ(ask(std::string(size, 'q')), "to " + std::string(size, 'q'));
  answer_to = [](const std::string&) { return std::string(inquiry::kMaxAnswerSize, 'a'); };
  EXPECT_EQ(ask("q").size(), inquiry::kMaxAnswerSize);
  EXPECT_THAT([&] { ask(std::string(inquiry::kMaxQuestionSize + 1, 'q')); },
              ThrowsMessage<std::runtime_error>(HasSubstr("longer than")));
}

TEST_F(Inquiring, AHundredDriverCountersTakeOneRoundTrip) {
  RemoteTotals totals{.status = {.host = "node042", .device = "mlx5_0"}, .totals = all_at(1'000'000'000'000)};
  for (int counter = 100; counter < 200; ++counter)
    totals.driver_counters[fmt::format("req_transport_retries_{}", counter)] = 4'000'000'000;
  answer_to = [&](const std::string&) { return encode_result(totals_json(totals)); };
  const size_t before = fabric.sent;
  EXPECT_EQ(fabric.requester.run(ask_for_totals(agent, {}, {}, true)), totals);
  EXPECT_EQ(fabric.most_at_once, fabric.sent - before) << "all were sent before the first reply was read";
}

TEST_F(Inquiring, PartsOfTwoAnswersAreNeverJoined) {
  char filling = 'a';
  answer_to = [&](const std::string&) { return std::string(1000, filling++); };
  // Other clients push the first answer out, between its first part and the others.
  on_the_wire = [&](const Mad&, std::vector<Mad>&) {
    if (filling != 'b') return;
    ++filling;
    daemon.now += InquirySlots::kHeldFor;
    for (uint32_t id = 0; id < InquirySlots::kCount; ++id)
      daemon.inquiries.exchange({.id = ~id, .total_size = 200, .text = "half a question"}, daemon.now);
  };
  EXPECT_EQ(ask("q"), std::string(1000, 'c'));
}

TEST_F(Inquiring, WaitsForASlowAnswerButNotForEver) {
  int looks = 0;
  answer_to = [&](const std::string&) {
    return ++looks < 20 ? std::nullopt : std::optional<std::string>("late");
  };
  EXPECT_EQ(ask("q"), "late");
  answer_to = [](const std::string&) { return std::nullopt; };
  EXPECT_THAT([&] { ask("q"); }, ThrowsMessage<std::runtime_error>(HasSubstr("too busy")));
}

TEST_F(Inquiring, AChangedByteIsNoticed) {
  on_the_wire = [](const Mad&, std::vector<Mad>& replies) { replies[0][81] ^= 1; };
  EXPECT_THAT([&] { ask("q"); }, ThrowsMessage<std::runtime_error>(HasSubstr("checksum")));
}

TEST(InquirySlots, ACrowdCausesBoundedWork) {
  InquirySlots slots([] {});
  size_t questions = 0;
  for (uint32_t id = 1; id <= 10'000; ++id) {
    slots.exchange({.id = id, .total_size = 1, .text = "q"}, Time{1h} + id * 99us);
    for (; const auto question = slots.take_question(); ++questions) slots.give_answer(question->slot, "a");
  }
  EXPECT_EQ(questions, 2 * InquirySlots::kCount);
}

}  // namespace
}  // namespace pmad
