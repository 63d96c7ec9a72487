#include "agent/relay.hpp"

namespace pmad {
namespace {

// A reply without a header is that of a RoCE driver, which has no attributes of its own.
Mad reply_of_driver(const std::weak_ptr<const Claim>& claim, const Mad& request) {
  const auto held = claim.lock();
  const std::optional<Mad> answer = held ? held->ask_driver(request) : std::nullopt;
  const bool is_reply = answer && method_of(*answer) == Method::get_response;
  Mad reply = is_reply ? *answer : Mad{};
  write_reply_header(request, is_reply ? status_of(*answer) : Status::bad_attribute, reply);
  return reply;
}

}  // namespace

Relay::Step Relay::ask(const Mad& request, Progress& progress, Time now, Mad& reply) {
  if (progress.ticket == 0) {
    if (!submit(request, last_ticket_ + 1)) return Step::overloaded;
    progress.ticket = ++last_ticket_;
  }
  progress.retry_at = now + kLookEvery;
  return answers_.with([&](const Answers& answers) {
    const Answer& answer = answers[progress.ticket % answers.size()];
    if (answer.ticket < progress.ticket) return Step::must_wait;
    if (answer.ticket > progress.ticket) return Step::overloaded;
    reply = answer.reply;
    return Step::replied;
  });
}

bool Relay::submit(const Mad& request, uint64_t ticket) {
  return pool_.submit({}, [this, claim = claim_, request, ticket] {
    const Answer answer{ticket, reply_of_driver(claim, request)};
    answers_.with([&](Answers& answers) { answers[ticket % answers.size()] = answer; });
  });
}

}  // namespace pmad
