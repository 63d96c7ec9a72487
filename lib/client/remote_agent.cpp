// Finds the agent. remote_counters.cpp reads and resets.
#include "client/remote_agent.hpp"

#include "base/fail.hpp"
#include "mad/discovery.hpp"

namespace pmad {
namespace {

// pmad may wait 100 ms for a sample before it gives its status.
constexpr Duration kRefreshGrace = 500ms;

Mad class_port_info_request() { return make_request(Method::get, Attribute::class_port_info); }

}  // namespace

Task<> RemoteAgent::locate() {
  if (options_.qp) co_return co_await locate_at(*options_.qp);
  auto contact = first_contact();
  const std::optional<Mad> reply = co_await contact;
  const Place start{qp1_};
  place_ = co_await settle(start, reply);
}

Duration RemoteAgent::time_for_pmad(Duration in_a_hurry) const {
  const bool waits = options_.choice == AgentChoice::pmad ||
                     (options_.choice == AgentChoice::prefer_pmad && options_.waits_for_pmad);
  return waits ? requester().timeout() : in_a_hurry;
}

// Without discovery, pmad is known by its own attribute.
Task<> RemoteAgent::locate_at(Qpn qpn) {
  Place named{qp1_};
  named.address.qpn = qpn;
  Exchange info(router_.requester(), class_port_info_request(), named.address);
  Exchange status(router_.requester(), port_status_request(0), named.address);
  for (Exchange* exchange : {&info, &status}) exchange->try_grh_too();
  info.then_hurry(status, time_for_pmad(kRefreshGrace));
  const std::optional<Mad> status_reply = co_await status;
  const std::optional<Mad> reply = co_await info;
  is_pmad_ = status_reply && decode_port_status(*status_reply);
  qp1_.path.has_grh |= info.was_answered_with_grh();
  named.address.path = qp1_.path;
  place_ = co_await settle(named, reply);
  if (!is_pmad_ && options_.choice == AgentChoice::pmad)
    fail("no pmad answers at {}", to_string(named.address));
}

// Returns pmad's redirect if discovery gave one, and else the standard agent's ClassPortInfo.
Task<std::optional<Mad>> RemoteAgent::first_contact() {
  is_pmad_ = false;
  status_.reset();
  const auto note_grh = [&](const Exchange& exchange) {
    qp1_.path.has_grh |= exchange.was_answered_with_grh();
  };
  Exchange standard(router_.requester(), class_port_info_request(), qp1_);
  standard.try_grh_too();
  std::optional<Exchange> vendor;
  if (options_.choice != AgentChoice::as_stock) {
    Exchange& question = vendor.emplace(router_.requester(), discovery::request(), qp1_);
    question.try_grh_too();
    standard.then_hurry(question, time_for_pmad(kDiscoveryGrace));
    const std::optional<Mad> found = co_await question;
    note_grh(question);
    if (take_discovery(found)) co_return found;
  }
  const std::optional<Mad> reply = co_await standard;
  note_grh(standard);
  co_return reply;
}

// True if the reply is a redirect by pmad that is to be followed.
bool RemoteAgent::take_discovery(const std::optional<Mad>& reply) {
  const bool only_pmad = options_.choice == AgentChoice::pmad;
  met_silence_ = !reply;
  if (!reply && only_pmad) throw NoAnswer(fmt::format("no pmad answers on {}", port_name(qp1_.path)));
  if (!reply || !discovery::is_from_pmad(*reply)) {
    if (only_pmad) fail("no pmad answers on {}", port_name(qp1_.path));
    return false;
  }
  has_met_pmad_ = true;
  const bool use_redirect = status_of(*reply) == Status::redirect && options_.choice != AgentChoice::standard;
  is_pmad_ = use_redirect || get<bool>(*reply, discovery::kHearsPerfMgt);
  if (!is_pmad_ && only_pmad) {
    fail("pmad on {} offers no UD QP in this partition, and the driver answers on QP1", port_name(qp1_.path));
  }
  return use_redirect;
}

// Follows redirects from this reply until an agent gives its own ClassPortInfo.
Task<RemoteAgent::Place> RemoteAgent::settle(Place place, std::optional<Mad> reply) {
  while (reply && status_of(*reply) == Status::redirect) {
    const std::string from = to_string(place.address);
    if (++place.hops > kMaxHops) fail("{} redirects again, after {} redirects already", from, kMaxHops);
    auto route = router_.follow(decode_class_port_info(*reply).redirect, place.address);
    try {
      place.address = co_await route;
    } catch (const std::runtime_error& error) {
      fail("cannot follow the redirect from {}: {}", from, error.what());
    }
    if (!options_.may_leave_port && !router_.is_same_port(qp1_.path, place.address.path)) {
      fail("{} redirects to another port, {}; add --follow to go there", from, port_name(place.address.path));
    }
    Exchange exchange(router_.requester(), class_port_info_request(), place.address);
    reply = co_await exchange;
  }
  if (!reply) fail_for_silence(place);
  if (status_of(*reply) != Status::ok) {
    fail("{} refused ClassPortInfo with {}", to_string(place.address), describe(status_of(*reply)));
  }
  place.capabilities = decode_class_port_info(*reply).capabilities;
  co_return place;
}

Task<bool> RemoteAgent::still_answers() {
  Exchange exchange(router_.requester(), class_port_info_request(), place_.address);
  try {
    const std::optional<Mad> reply = co_await exchange;
    co_return reply.has_value();
  } catch (const std::runtime_error&) {
    co_return false;  // the request could not be sent
  }
}

Task<Mad> RemoteAgent::ask(Mad request) {
  // Several requests can be redirected at once, so each counts its own hops.
  for (Place place = place_;; place_ = place) {
    Exchange exchange(router_.requester(), request, place.address);
    const std::optional<Mad> reply = co_await exchange;
    if (!reply) fail_for_silence(place);
    const Status status = status_of(*reply);
    if (status == Status::ok) co_return *reply;
    if (status != Status::redirect) {
      const std::string message =
          fmt::format("{} refused {} of port {} with {}", to_string(place.address),
                      describe(attribute_of(request)), get(request, kPortSelect), describe(status));
      if (status == Status::bad_field) throw NoSuchPort(message);
      throw Refused(message);
    }
    place = co_await settle(place, reply);
  }
}

void RemoteAgent::fail_for_silence(const Place& place) const {
  throw NoAnswer(fmt::format("no answer from {} within {} ms{}{}", to_string(place.address),
                             router_.requester().timeout() / 1ms,
                             place.hops > 0 ? ", where " + port_name(qp1_.path) + " redirects to" : "",
                             router_.pm_key_clue(place.address)));
}

}  // namespace pmad
