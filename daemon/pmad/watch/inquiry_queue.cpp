#include "watch/inquiry_queue.hpp"

namespace pmad {

void InquiryQueue::submit(Inquiry inquiry, Answer answer) {
  waiting_.push_back({std::move(inquiry), std::move(answer), Clock::now()});
}

Time InquiryQueue::step(const Config& config) {
  for (auto next = waiting_.begin(); next != waiting_.end();) {
    const bool may_wait = Clock::now() < next->asked_at + kPatience && waiting_.size() <= kMaxWaiting;
    if (!recorders_.ask_for_samples(next->inquiry, next->asked_at) && may_wait) {
      ++next;
      continue;
    }
    auto [inquiry, answer, asked_at] = std::move(*next);
    next = waiting_.erase(next);
    const Evidence evidence = recorders_.evidence(config, asked_at);
    // The wait must not move the window's start. A window of no length asks about the present alone.
    if (auto* span = std::get_if<Millis>(&inquiry.since); span != nullptr && *span > 0ms) {
      *span += std::chrono::floor<Millis>(evidence.now.time - asked_at);
    }
    answer(inquiry, evidence);
  }
  return waiting_.empty() ? kNever : waiting_.front().asked_at + kPatience;
}

}  // namespace pmad
