#include "health/remote_target.hpp"

#include "base/fail.hpp"
#include "base/text.hpp"

namespace pmad {
namespace {

// With a target, -C names the port to send from.
Options with_local_port(Options options, const HealthFlags& flags) {
  if (flags.ports.size() > 1)
    fail("with a TARGET, -C names the one local port; name the target's with --device");
  if (!flags.ports.empty()) options.set_local_port(flags.ports.front());
  return options;
}

}  // namespace

RemoteTarget::RemoteTarget(const Options& options, const HealthFlags& flags)
    : options_(with_local_port(options, flags)), whole_host_(flags.whole_host), connection_(options_) {}

// A host's name means all its ports, so that a live rail does not speak for a dead one.
Subject RemoteTarget::subject() {
  return {whole_host_ || (!options_.port && connection_.target_is_host()), options_.port.value_or(0)};
}

Verdict RemoteTarget::verdict(const Inquiry& inquiry) {
  RemoteAgent agent = connection_.find_agent(AgentChoice::prefer_pmad);
  return connection_.requester.run(ask_for_verdict(agent, subject(), inquiry));
}

EventList RemoteTarget::events(const Inquiry& inquiry) {
  RemoteAgent agent = connection_.find_agent(AgentChoice::prefer_pmad);
  return connection_.requester.run(ask_for_events(agent, subject(), inquiry));
}

}  // namespace pmad
