#include "api/messages.hpp"

#include <nlohmann/json.hpp>

#include "api/inquiry_json.hpp"
#include "base/fail.hpp"
#include "json/fields.hpp"

namespace pmad {
namespace {

constexpr std::array<std::string_view, 5> kCommandNames{"status", "reload", "check", "events", "forget"};

bool is_inquiry(Command command) { return command != Command::status && command != Command::reload; }

}  // namespace

std::string encode_request(const Request& request) {
  Json message{{"command", kCommandNames[raw(request.command)]}};
  if (is_inquiry(request.command)) message.update(inquiry_json(request.inquiry));
  return to_text(message) + '\n';
}

Request decode_request(std::string_view line) {
  Json message = parse_shallow(line);
  for (size_t index = 0; index < kCommandNames.size(); ++index) {
    if (message["command"] != kCommandNames[index]) continue;
    const auto command = static_cast<Command>(index);
    return {command, is_inquiry(command) ? read_inquiry(message) : Inquiry{}};
  }
  fail("\"command\" must be one of: {}", fmt::join(kCommandNames, ", "));
}

std::string encode_answer(const Request& request, const Evidence& evidence) {
  try {
    return encode_result(request.command == Command::check
                             ? verdict_json(give_verdict(request.inquiry, evidence))
                             : event_list_json(list_events(request.inquiry, evidence)));
  } catch (const std::runtime_error& error) {
    return encode_error(error.what());
  }
}

std::string encode_status(const DaemonReport& daemon, Time now) {
  return encode_result(status_json(daemon, now));
}

std::string encode_forgotten(const std::vector<std::string>& ports) {
  return encode_result({{"ports", ports}});
}

std::string encode_result(const Json& result) { return to_text({{"result", result}}) + '\n'; }
std::string encode_success() { return encode_result(Json::object()); }
std::string encode_error(std::string_view message) { return to_text({{"error", message}}) + '\n'; }

Json decode_reply(std::string_view line) {
  Json message = parse_shallow(line);
  if (message["error"].is_string()) fail("{}", message["error"].get<std::string>());
  if (!message["result"].is_object()) fail("the reply has no result");
  return message["result"];
}

}  // namespace pmad
