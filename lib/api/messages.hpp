// What the two programs say over the control socket: one JSON line each way, and then it closes.
#pragma once

#include <string>

#include "host/host_verdict.hpp"
#include "host/port_json.hpp"

namespace pmad {

inline constexpr std::string_view kDefaultSocket = "/run/pmad/control";
inline constexpr size_t kMaxRequestSize = 4096;

enum class Command : uint8_t { status, reload, check, events, forget };

struct Request {
  Command command = Command::status;
  Inquiry inquiry;  // for check, events and forget
};

std::string encode_request(const Request& request);
// Throws with the reason.
Request decode_request(std::string_view line);

std::string encode_status(const DaemonReport& daemon, Time now);
// The answer to check or events, or the error that stands in for it.
std::string encode_answer(const Request& request, const Evidence& evidence);
std::string encode_forgotten(const std::vector<std::string>& ports);
std::string encode_result(const Json& result);
std::string encode_success();
std::string encode_error(std::string_view message);
// The result. Throws the daemon's error, or what is wrong with the line.
Json decode_reply(std::string_view line);

}  // namespace pmad
