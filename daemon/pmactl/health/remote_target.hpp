// The other host that `check TARGET` and `events TARGET` ask.
#pragma once

#include "control/remote_host.hpp"
#include "health/health_commands.hpp"
#include "port/connection.hpp"

namespace pmad {

class RemoteTarget {
 public:
  RemoteTarget(const Options& options, const HealthFlags& flags);
  RemoteTarget(const RemoteTarget&) = delete;
  RemoteTarget& operator=(const RemoteTarget&) = delete;

  health::Verdict verdict(const health::Inquiry& inquiry);
  // Each call finds the agent anew, so a restart of its daemon costs one call at most.
  health::EventList events(const health::Inquiry& inquiry);

 private:
  const Options options_;
  const Subject subject_;
  Connection connection_;
};

}  // namespace pmad
