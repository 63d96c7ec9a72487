#include "client/inquire.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "mad/inquiry.hpp"

namespace pmad {
namespace {

constexpr size_t kPartsAtOnce = 64;
// pmad says "not yet" after 100 ms, and has an answer within 2 s.
constexpr int kMostRoundsInVain = 30;

// The parts of one answer, in order.
class Assembly {
 public:
  // False if there is no answer yet, or if this part is of another than the earlier ones. It then starts
  // over.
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

}  // namespace

Task<std::string> inquire(RemoteAgent& agent, std::string question, size_t expected_size) {
  const std::string where = port_name(agent.qp1().path);
  if (!agent.is_pmad())
    throw CannotInquire(fmt::format("no pmad answers on {}, and no other agent knows that", where));
  if (question.size() > inquiry::kMaxQuestionSize)
    fail("the question is longer than {} bytes; name fewer devices or thresholds", inquiry::kMaxQuestionSize);

  const uint32_t id = agent.requester().new_id();
  Assembly answer;
  for (int rounds_in_vain = 0; !answer.is_whole();) {
    const size_t end =
        answer.part_count().value_or(inquiry::parts_in(std::max(question.size(), expected_size)));
    std::vector<Task<Mad>> asked;
    for (size_t number = answer.next_part(); number < end && asked.size() < kPartsAtOnce; ++number)
      asked.push_back(agent.ask(request_for(id, question, number)));

    for (Task<Mad>& request : asked) {
      Mad reply{};
      try {
        reply = co_await request;
      } catch (const Refused&) {
        throw CannotInquire(
            fmt::format("pmad on {} is too old for that, or has extra_attributes = false", where));
      }
      if (!answer.add(inquiry::decode(reply))) {
        if (++rounds_in_vain == kMostRoundsInVain) fail("pmad on {} is too busy to answer", where);
        break;
      }
      if (answer.is_whole()) break;
    }
  }
  co_return answer.take();
}

}  // namespace pmad
