// Both ends of PmadInquiry, with a test in the main thread's place.
#pragma once

#include "client/inquire.hpp"
#include "unit/fake_fabric.hpp"
#include "unit/responder_rig.hpp"

namespace pmad {

class InquiryRig {
 public:
  InquiryRig() { fabric.requester.run(agent.locate()); }

  std::string ask(const std::string& question, size_t expected_size = 1) {
    return fabric.requester.run(inquire(agent, question, expected_size));
  }

  ResponderRig daemon;
  // Empty: the answer is not ready.
  std::function<std::optional<std::string>(const std::string& question)> answer_to =
      [](const std::string& question) { return "to " + question; };
  std::function<void(const Mad& request, std::vector<Mad>& replies)> on_the_wire = [](const Mad&,
                                                                                      std::vector<Mad>&) {};
  FakeFabric fabric{[this](const Mad& request, const Address&) { return serve(request); }};
  RemoteAgent agent{fabric.router, {.path = {.lid = Lid{4}}}, {.qp = Qpn{9}}};

 private:
  std::vector<Mad> serve(const Mad& request) {
    if (daemon.offer(request) == Outcome::must_wait) {
      if (!taken_) taken_ = daemon.inquiries.take_question();
      if (const auto answer = taken_ ? answer_to(taken_->text) : std::nullopt; answer && taken_) {
        daemon.inquiries.give_answer(taken_->slot, *answer);
        taken_.reset();
      }
      daemon.now += kRefreshPatience;
      daemon.offer_again(request);
    }
    std::vector<Mad> replies{daemon.reply};
    on_the_wire(request, replies);
    return replies;
  }

  std::optional<InquirySlots::Question> taken_;
};

}  // namespace pmad
