#include "api/remote_host.hpp"

#include <nlohmann/json.hpp>

#include "api/inquiry_json.hpp"

namespace pmad {
namespace {

constexpr size_t kUsualAnswerSize = 1024;
// Enough for the totals and a hundred driver counters.
constexpr size_t kDriverAnswerSize = 6144;

template <typename Answer>
Task<Answer> ask_remote(RemoteAgent& agent, RemoteQuestion question, Answer (*read)(const Json&)) {
  auto text =
      inquire(agent, encode_question(question), question.with_driver ? kDriverAnswerSize : kUsualAnswerSize);
  co_return read(decode_reply(co_await text));
}

}  // namespace

Task<RemoteTotals> ask_for_totals(RemoteAgent& agent, AskedPorts subject, std::optional<PortPattern> device,
                                  bool with_driver) {
  RemoteQuestion question{.subject = subject, .with_driver = with_driver};
  if (device) question.inquiry.ports.push_back(std::move(*device));
  return ask_remote(agent, question, read_totals);
}

Task<About> ask_about(RemoteAgent& agent) { return ask_remote(agent, {RemoteCommand::about}, read_about); }

Task<Verdict> ask_for_verdict(RemoteAgent& agent, AskedPorts subject, Inquiry inquiry) {
  return ask_remote(agent, {RemoteCommand::check, subject, std::move(inquiry)}, read_verdict);
}

Task<EventList> ask_for_events(RemoteAgent& agent, AskedPorts subject, Inquiry inquiry) {
  return ask_remote(agent, {RemoteCommand::events, subject, std::move(inquiry)}, read_event_list);
}

}  // namespace pmad
