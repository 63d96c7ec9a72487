// The other host that `check TARGET` and `events TARGET` ask.
#pragma once

#include "api/remote_host.hpp"
#include "health/health_commands.hpp"
#include "port/connection.hpp"

namespace pmad {

class RemoteTarget {
 public:
  RemoteTarget(const Options& options, const HealthFlags& flags);
  RemoteTarget(const RemoteTarget&) = delete;
  RemoteTarget& operator=(const RemoteTarget&) = delete;

  Verdict verdict(const Inquiry& inquiry);
  // Each call finds the agent anew, so a restart of its daemon costs one call at most.
  EventList events(const Inquiry& inquiry);

 private:
  Subject subject();

  const Options options_;
  const bool whole_host_;
  Connection connection_;
};

}  // namespace pmad
