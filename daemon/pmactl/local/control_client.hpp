#pragma once

#include "control/messages.hpp"

namespace pmad {

// Throws the daemon's refusal, or why it cannot be reached.
Json ask_daemon(const std::string& socket_path, Command command);

}  // namespace pmad
