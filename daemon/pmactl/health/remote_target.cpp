#include "health/remote_target.hpp"

#include "base/fail.hpp"
#include "base/text.hpp"

namespace pmad {
namespace {

// With a target, -C names the port to send from.
InquiryOptions with_local_port(InquiryOptions options) {
  if (options.ports.size() > 1)
    fail("with a TARGET, -C names the one local port; name the target's with --device");
  if (!options.ports.empty()) options.set_local_port(options.ports.front());
  return options;
}

}  // namespace

RemoteTarget::RemoteTarget(const InquiryOptions& options)
    : options_(with_local_port(options)), connection_(options_) {}

// A host's name selects all its ports, so that a healthy rail does not hide a dead one.
AskedPorts RemoteTarget::subject() {
  return {options_.whole_host || (!options_.port && connection_.target_is_host()), options_.port.value_or(0)};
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
