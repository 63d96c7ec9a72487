#include "control/messages.hpp"

#include <nlohmann/json.hpp>

#include "base/fail.hpp"

namespace pmad {
namespace {

constexpr std::array<std::string_view, 2> kCommandNames{"status", "reload"};

Json parse_object(std::string_view line) {
  // Copying and printing JSON recurse, so depth has a limit.
  const auto shallow = [](int depth, Json::parse_event_t, const Json&) { return depth < 16; };
  Json message = Json::parse(line, shallow, false);
  if (!message.is_object()) fail("the message is not a JSON object");
  return message;
}

std::string encode_result(const Json& result) { return to_text({{"result", result}}) + '\n'; }

}  // namespace

std::string encode_request(Command command) {
  return to_text({{"command", kCommandNames[raw(command)]}}) + '\n';
}

Command decode_request(std::string_view line) {
  Json message = parse_object(line);
  for (size_t index = 0; index < kCommandNames.size(); ++index) {
    if (message["command"] == kCommandNames[index]) return static_cast<Command>(index);
  }
  fail("\"command\" must be one of: {}", fmt::join(kCommandNames, ", "));
}

std::string encode_status(const DaemonReport& daemon, Time now) {
  return encode_result(status_json(daemon, now));
}

std::string encode_success() { return encode_result(Json::object()); }
std::string encode_error(std::string_view message) { return to_text({{"error", message}}) + '\n'; }

Json decode_reply(std::string_view line) {
  Json message = parse_object(line);
  if (message["error"].is_string()) fail("{}", message["error"].get<std::string>());
  if (!message["result"].is_object()) fail("the reply has no result");
  return message["result"];
}

}  // namespace pmad
