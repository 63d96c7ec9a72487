// What the two programs say over the control socket: one JSON line each way, and then it closes.
#pragma once

#include <string>

#include "report/json.hpp"

namespace pmad {

inline constexpr std::string_view kDefaultSocket = "/run/pmad/control";
inline constexpr size_t kMaxRequestSize = 4096;

enum class Command : uint8_t { status, reload };

std::string encode_request(Command command);
// Throws with the reason.
Command decode_request(std::string_view line);

std::string encode_status(const DaemonReport& daemon, Time now);
std::string encode_success();
std::string encode_error(std::string_view message);
// The result. Throws the daemon's error, or what is wrong with the line.
Json decode_reply(std::string_view line);

}  // namespace pmad
