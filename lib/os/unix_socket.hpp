#pragma once

#include <string>

#include "os/fd.hpp"

namespace pmad {

// Both throw std::system_error.
Fd connect_to(const std::string& path, int timeout_seconds);
// Non-blocking and open to every user. It replaces a socket that nobody listens on, and nothing else.
Fd listen_on(const std::string& path);

}  // namespace pmad
