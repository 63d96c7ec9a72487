// The client's end of PmadInquiry.
#pragma once

#include "client/remote_agent.hpp"

namespace pmad {

// The agent is not pmad, or is one that takes no inquiries.
class CannotInquire : public std::runtime_error {
  using runtime_error::runtime_error;
};

// The answer, which is other people's text. The first `expected_size` bytes of it take one round trip.
Task<std::string> inquire(RemoteAgent& agent, std::string question, size_t expected_size);

}  // namespace pmad
