// Holds each inquiry until its ports have a fresh sample, or until waiting longer would not do.
#pragma once

#include <list>

#include "watch/recorders.hpp"

namespace pmad {

class InquiryQueue {
 public:
  static constexpr Duration kPatience = 1500ms;
  static constexpr size_t kMaxWaiting = 256;

  // The callback passes its arguments to give_verdict() or list_events().
  using Answer = std::function<void(const Inquiry&, const Evidence&)>;

  explicit InquiryQueue(Recorders& recorders) : recorders_(recorders) {}

  // step() must follow. It calls `answer` once.
  void submit(Inquiry inquiry, Answer answer);
  // To be called when a sampler signals, and at the time that it returns.
  Time step(const Config& config);

 private:
  struct Waiting {
    Inquiry inquiry;
    Answer answer;
    Time asked_at;
  };

  Recorders& recorders_;
  std::list<Waiting> waiting_;  // oldest first
};

}  // namespace pmad
