#include "watch/inquiry_queue.hpp"

#include "sysfs/host_links.hpp"

namespace pmad {

void InquiryQueue::submit(Inquiry inquiry, Answer answer) {
  recorders_.look_at_adapters();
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
    // Relative times are extended by the wait, so that the window does not move. A span of zero means now.
    const Instant now = read_clocks();
    for (std::optional<Since>* edge : {&inquiry.since, &inquiry.until}) {
      if (auto* span = *edge ? std::get_if<Millis>(&**edge) : nullptr; span != nullptr && *span > 0ms)
        *span += std::chrono::floor<Millis>(now.time - asked_at);
    }
    // A check at a job's start or end saves the history, so that it covers that time even after a crash.
    if (inquiry.since && !inquiry.until &&
        (inquiry.since == Since(0ms) || std::holds_alternative<WallTime>(*inquiry.since)))
      recorders_.save_soon();
    answer(inquiry, recorders_.evidence(config, inquiry, asked_at));
  }
  return waiting_.empty() ? kNever : waiting_.front().asked_at + kPatience;
}

}  // namespace pmad
