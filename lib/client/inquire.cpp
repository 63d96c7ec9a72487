#include "client/inquire.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "mad/inquiry.hpp"

namespace pmad {
namespace {

constexpr size_t kPartsAtOnce = 64;
// pmad has an answer within 2 s of taking a question, and the timeout is the time to get a turn.
constexpr Duration kTimeToAnswer = 3s;
// pmad says "not yet" after this long, and a client asks no more often.
constexpr Duration kBetweenRounds = 100ms;

// The parts of one answer, in order.
class Assembly {
 public:
  // Starts over and returns false if there is no answer yet, or if this part belongs to another answer.
  bool add(const inquiry::Part& part) {
    if (part.total_size > inquiry::kMaxAnswerSize)
      fail("the answer is longer than {} bytes", inquiry::kMaxAnswerSize);
    const std::pair head(part.total_size, part.checksum);
    if (part.readiness != inquiry::Readiness::ready || part.number != next_part_ ||
        head_.value_or(head) != head) {
      *this = {};
      return false;
    }
    head_ = head;
    text_ += part.text;
    ++next_part_;
    return true;
  }

  size_t next_part() const { return next_part_; }
  // Empty until the first part has come.
  std::optional<size_t> part_count() const {
    return head_ ? std::optional(inquiry::parts_in(head_->first)) : std::nullopt;
  }
  bool is_whole() const { return head_ && text_.size() == head_->first; }

  std::string take() {
    if (!head_ || inquiry::checksum_of(text_) != head_->second) fail("the answer's checksum is wrong");
    return std::move(text_);
  }

 private:
  std::optional<std::pair<uint32_t, uint32_t>> head_;  // size and checksum
  size_t next_part_ = 0;
  std::string text_;
};

Mad request_for(uint32_t id, std::string_view question, size_t number) {
  Mad mad = make_request(Method::get, Attribute::inquiry);
  inquiry::encode({.id = id,
                   .number = static_cast<uint16_t>(number),
                   .total_size = static_cast<uint32_t>(question.size()),
                   .text = inquiry::part_of(question, number)},
                  mad);
  return mad;
}

// Asks for the next parts. False if pmad has no answer yet.
Task<bool> ask_for_parts(RemoteAgent& agent, uint32_t id, std::string_view question, size_t expected_size,
                         Assembly& answer) {
  const size_t end =
      answer.part_count().value_or(inquiry::parts_in(std::max(question.size(), expected_size)));
  std::vector<Task<Mad>> asked;
  for (size_t number = answer.next_part(); number < end && asked.size() < kPartsAtOnce; ++number)
    asked.push_back(agent.ask(request_for(id, question, number)));

  for (Task<Mad>& request : asked) {
    const Mad reply = co_await request;
    if (!answer.add(inquiry::decode(reply))) co_return false;
    if (answer.is_whole()) break;
  }
  co_return true;
}

}  // namespace

Task<std::string> inquire(RemoteAgent& agent, std::string question, size_t expected_size) {
  const std::string where = port_name(agent.qp1().path);
  if (!agent.is_pmad())
    throw CannotInquire(fmt::format("no pmad answers on {}, and no other agent knows that", where));
  if (question.size() > inquiry::kMaxQuestionSize)
    fail("the question is longer than {} bytes; name fewer devices or thresholds", inquiry::kMaxQuestionSize);

  Requester& requester = agent.requester();
  const uint32_t id = requester.new_id();
  const Time give_up_at = requester.now() + kTimeToAnswer + requester.timeout();
  Assembly answer;
  try {
    while (!answer.is_whole()) {
      const Time began = requester.now();
      auto round = ask_for_parts(agent, id, question, expected_size, answer);
      const bool has_parts = co_await round;
      if (has_parts) continue;
      if (began >= give_up_at) fail("pmad on {} is too busy to answer; a longer -t waits for it", where);
      Exchange pause(requester, began + kBetweenRounds);
      co_await pause;
    }
  } catch (const Refused&) {
    throw CannotInquire(fmt::format("pmad on {} takes no questions: it has extra_attributes = false", where));
  }
  co_return answer.take();
}

}  // namespace pmad
