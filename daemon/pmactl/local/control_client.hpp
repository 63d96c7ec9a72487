#pragma once

#include <stdexcept>

#include "api/messages.hpp"

namespace pmad {

// Nothing listens on the socket.
struct NoDaemon : std::runtime_error {
  using runtime_error::runtime_error;
};

// Throws the daemon's refusal, or why it cannot be reached.
Json ask_daemon(const std::string& socket_path, const Request& request, std::chrono::seconds patience = 10s);

}  // namespace pmad
