#include "client/remote_agent.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "mad/discovery.hpp"

namespace pmad {
namespace {

// Some agents refuse PortSelect 0, and serve only the number of the port that was asked.
constexpr uint8_t kHighestAdapterPort = 4;

Mad class_port_info_request() { return make_request(Method::get, Attribute::class_port_info); }

}  // namespace

Task<> RemoteAgent::locate() {
  auto contact = first_contact();
  const std::optional<Mad> reply = co_await contact;
  const Place start{qp1_};
  place_ = co_await settle(start, reply);
}

// The ClassPortInfo to go on from, in either class.
Task<std::optional<Mad>> RemoteAgent::first_contact() {
  is_pmad_ = false;
  Exchange standard(router_.requester(), class_port_info_request(), qp1_);
  if (options_.choice == AgentChoice::as_stock) co_return co_await standard;

  Exchange vendor(router_.requester(), discovery::request(), qp1_);
  if (options_.choice != AgentChoice::pmad) standard.then_hurry(vendor, kDiscoveryGrace);
  const std::optional<Mad> found = co_await vendor;
  if (found && discovery::is_from_pmad(*found)) {
    const bool use_redirect =
        status_of(*found) == Status::redirect && options_.choice != AgentChoice::standard;
    is_pmad_ = use_redirect || get<bool>(*found, discovery::kHearsPerfMgt);
    if (use_redirect) co_return found;
    if (!is_pmad_ && options_.choice == AgentChoice::pmad) {
      fail("pmad on {} offers no UD QP in this partition, and the driver answers on QP1",
           port_name(qp1_.path));
    }
  } else if (options_.choice == AgentChoice::pmad) {
    fail("no pmad answers on {}", port_name(qp1_.path));
  }
  co_return co_await standard;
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
      fail("{}", message);
    }
    place = co_await settle(place, reply);
  }
}

Task<> RemoteAgent::rule_out_errors(CounterSet wanted) {
  const Capabilities can = capabilities();
  if (!can.has(Capabilities::kAllPortSelect) || !can.has_extended() || can.has_extended_errors()) co_return;
  const CounterSet errors = wanted & (kErrorGroup | kCongestionGroup) & announced_in(kBasic, can);
  try {
    Readings sum;
    decode_counters(kBasic, co_await ask(counters_request(Method::get, kBasic, kAllPorts)), errors, sum);
    if (std::ranges::none_of(sum, [](auto value) { return value > 0U; })) zero_on_all_ports_ = errors;
  } catch (const NoAnswer&) {
    throw;
  } catch (const std::runtime_error&) {
    co_return;  // it has no sum after all, and each port is asked
  }
}

Task<Readings> RemoteAgent::access_once(Method method, uint8_t port) {
  while (true) {
    const Capabilities planned_for = capabilities();
    const bool errors_are_zero = zero_on_all_ports_.any() && port != 0;  // a sum may leave port 0 out
    const bool extended_is_enough =
        planned_for.has_extended_errors() || (planned_for.has_extended() && errors_are_zero);
    std::vector<std::pair<CounterAttribute, Task<Mad>>> asked;
    for (const CounterAttribute attribute : kCounterAttributes) {
      const CounterSet announced = announced_in(attribute, planned_for);
      const bool superseded = method == Method::get && attribute == kBasic && extended_is_enough;
      if (announced.none() || superseded) continue;
      asked.emplace_back(attribute, ask(counters_request(method, attribute, port, announced)));
    }
    Readings readings;
    for (const auto& counter : kCounters) {
      if (errors_are_zero && zero_on_all_ports_[counter.id]) readings[counter.id] = 0;
    }
    for (auto& [attribute, question] : asked) {
      const Mad reply = co_await question;
      decode_counters(attribute, reply, announced_in(attribute, planned_for), readings);
    }
    // A redirect on the way may have led to an agent that has other counters.
    if (capabilities() == planned_for) co_return readings;
  }
}

Task<Readings> RemoteAgent::access(Method method, std::optional<uint8_t> port) {
  bool may_relocate = options_.choice != AgentChoice::as_stock;
  uint8_t select = port.value_or(port_select_);
  while (true) {
    try {
      const Readings readings = co_await access_once(method, select);
      port_select_ = select;
      co_return readings;
    } catch (const NoSuchPort&) {
      if (port || select == kHighestAdapterPort) throw;
      ++select;
      continue;
    } catch (const NoAnswer&) {
      // A restarted agent has a new QP, and silence is the only sign of it.
      if (!std::exchange(may_relocate, false) || place_.hops == 0) throw;
    }
    co_await locate();
  }
}

Task<Readings> RemoteAgent::read(std::optional<uint8_t> port) { return access(Method::get, port); }

Task<Readings> RemoteAgent::reset(std::optional<uint8_t> port) { return access(Method::set, port); }

void RemoteAgent::fail_for_silence(const Place& place) const {
  throw NoAnswer(fmt::format("no answer from {} within {} ms{}", to_string(place.address),
                             router_.requester().timeout() / 1ms,
                             place.hops > 0 ? ", where " + port_name(qp1_.path) + " redirects to" : ""));
}

}  // namespace pmad
