// The questions that one port has been asked lately, and their answers. The packet thread collects a question
// and hands out the answer; another thread makes it. A slot belongs to one of them at a time, so neither
// takes a lock.
#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <string>

#include "base/time.hpp"
#include "mad/inquiry.hpp"

namespace pmad {

class InquirySlots {
 public:
  static constexpr size_t kCount = 16;
  // A slot that was used this recently is not given away. That also bounds the work that clients can cause.
  static constexpr Duration kHeldFor = 500ms;

  struct Question {
    size_t slot = 0;
    std::string text;
  };

  // `when_asked` is called on the packet thread, and must not wait.
  explicit InquirySlots(std::function<void()> when_asked) : when_asked_(std::move(when_asked)) {}

  // For the packet thread, which allocates nothing here. The reply to this part, if there is an answer. Its
  // text is valid until the next call.
  std::optional<inquiry::Part> exchange(const inquiry::Part& asked, Time now);

  // For the other thread. Each question that is taken must be answered once.
  std::optional<Question> take_question();
  void give_answer(size_t slot, std::string answer);

 private:
  enum class Stage : uint8_t { collecting, asked, being_answered, answered };

  struct Slot {
    std::atomic<Stage> stage = Stage::collecting;
    // These are the packet thread's.
    uint32_t id = 0;
    uint32_t parts_missing = 0;  // a bit each
    Time used_at = kLongAgo;
    // The other thread reads the question, and writes the answer, while the slot is its own.
    uint32_t question_size = 0;
    std::array<char, inquiry::kMaxQuestionSize> question{};
    std::string answer;
    uint32_t checksum = 0;
  };

  Slot* find_or_claim(const inquiry::Part& asked, Time now);

  const std::function<void()> when_asked_;
  std::array<Slot, kCount> slots_;
};

}  // namespace pmad
