// The other host that `check TARGET` and `events TARGET` ask.
#pragma once

#include "api/remote_host.hpp"
#include "health/health_commands.hpp"
#include "port/connection.hpp"

namespace pmad {

class RemoteTarget {
 public:
  explicit RemoteTarget(const InquiryOptions& options);
  RemoteTarget(const RemoteTarget&) = delete;
  RemoteTarget& operator=(const RemoteTarget&) = delete;

  Verdict verdict(const Inquiry& inquiry);
  // Each call finds the agent anew, so a restart of its daemon costs one call at most.
  EventList events(const Inquiry& inquiry);

 private:
  AskedPorts subject();

  const InquiryOptions options_;
  Connection connection_;
};

}  // namespace pmad
