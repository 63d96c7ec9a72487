// Reading and resetting through an agent that remote_agent.cpp has found.
#include <algorithm>

#include "base/fail.hpp"
#include "client/remote_agent.hpp"

namespace pmad {
namespace {

// Some agents refuse PortSelect 0, and serve only the number of the port that was asked.
constexpr uint8_t kHighestAdapterPort = 4;

// The counters whose widest field is in this attribute.
CounterSet widest_in(CounterAttribute attribute, Capabilities capabilities) {
  const CounterSet extended = announced_in(kExtended, capabilities);
  return attribute == kExtended ? extended : announced_in(kBasic, capabilities) & ~extended;
}

void take_counters(CounterAttribute attribute, const Mad& reply, CounterSet counters, PortReading& reading) {
  for (const auto& counter : kCounters) {
    const Field field = counter.in[attribute].field;
    if (counters[counter.id]) reading.set(counter.id, get(reply, field), field.max());
  }
}

}  // namespace

Task<PortReading> RemoteAgent::read(std::optional<uint8_t> port, CounterSet wanted) {
  return access(Method::get, port, wanted);
}

Task<PortReading> RemoteAgent::reset(std::optional<uint8_t> port, CounterSet counters) {
  if (!port) port = co_await find_only_port();
  co_return co_await access(Method::set, port, counters);
}

// Refuses to reset the hardware's counters in place of pmad's, because every other reader uses them.
void RemoteAgent::check_reset_is_meant() const {
  if (is_pmad_ || options_.choice != AgentChoice::prefer_pmad || !(has_met_pmad_ || met_silence_)) return;
  const std::string cause = has_met_pmad_
                                ? "has a pmad, which does not take the reset"
                                : fmt::format("may have a pmad, but discovery got no answer within {} ms",
                                              requester().timeout() / 1ms);
  fail("{} {}; to clear the hardware's counters, which other programs read too, use --agent standard",
       port_name(qp1_.path), cause);
}

// With Gets alone, so that no other port is cleared on the way.
Task<uint8_t> RemoteAgent::find_only_port() {
  co_await read(std::nullopt);
  for (auto other = static_cast<uint8_t>(port_select_ + 1); port_select_ != 0 && other <= kHighestAdapterPort;
       ++other) {
    try {
      co_await access_counters(Method::get, other, kAllCounters);
    } catch (const NoSuchPort&) {
      continue;
    }
    fail("{} serves ports {} and {}, and has no default: name the port", port_name(qp1_.path), port_select_,
         other);
  }
  co_return port_select_;
}

Task<PortReading> RemoteAgent::access(Method method, std::optional<uint8_t> port, CounterSet counters) {
  bool may_relocate = options_.choice != AgentChoice::as_stock;
  uint8_t select = port.value_or(port_select_);
  while (true) {
    if (method == Method::set) check_reset_is_meant();
    try {
      const PortReading reading = co_await access_with_status(method, select, counters);
      port_select_ = select;
      co_return reading;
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

// pmad is silent on counters that it does not have, and its status says why.
Task<PortReading> RemoteAgent::access_with_status(Method method, uint8_t port, CounterSet counters) {
  auto question = access_counters(method, port, counters);
  if (!is_pmad_) co_return co_await question;

  const auto lacks = [&] { return status_ ? status_->no_counters : NoCounters::has_some; };
  co_await read_status(port);
  if (lacks() == NoCounters::not_sampled) {
    co_await question.finished();
    co_await read_status(port);
  }
  if (lacks() != NoCounters::has_some)
    fail("{} has no counters: {}", port_name(qp1_.path), describe(lacks()));
  PortReading reading = co_await question;
  if (status_) {
    reading.present &= ~status_->absent;
    reading.saturated = (reading.saturated | status_->saturated) & reading.present;
  }
  co_return reading;
}

Task<> RemoteAgent::read_status(uint8_t port) {
  status_.reset();
  try {
    auto question = ask(port_status_request(port));
    status_ = decode_port_status(co_await question);
  } catch (const Refused&) {
    co_return;  // extra_attributes is off, or a port that the counters will be refused for too
  }
}

Task<PortReading> RemoteAgent::access_counters(Method method, uint8_t port, CounterSet counters) {
  while (true) {
    const Capabilities planned_for = capabilities();
    // A sum may leave port 0 out.
    const CounterSet zero = method == Method::get && port != 0 ? zero_on_all_ports_ : CounterSet();
    std::vector<std::pair<CounterAttribute, Task<Mad>>> asked;
    for (const CounterAttribute attribute : kCounterAttributes) {
      const CounterSet selection = counters & announced_in(attribute, planned_for);
      const CounterSet needed =
          method == Method::get ? counters & widest_in(attribute, planned_for) & ~zero : selection;
      if (needed.any())
        asked.emplace_back(attribute, ask(counters_request(method, attribute, port, selection)));
    }
    for (auto& [attribute, question] : asked) co_await question.finished();

    PortReading reading{.present = zero, .read_at = requester().now()};
    for (auto& [attribute, question] : asked) {
      const Mad reply = co_await question;
      take_counters(attribute, reply, widest_in(attribute, planned_for), reading);
    }
    // A redirect on the way may have led to an agent that has other counters.
    if (capabilities() == planned_for) co_return reading;
  }
}

Task<> RemoteAgent::rule_out_errors(CounterSet wanted) {
  const CounterAttribute attribute = capabilities().has_extended_errors() ? kExtended : kBasic;
  const CounterSet needed = wanted & widest_in(attribute, capabilities());
  if (!capabilities().has(Capabilities::kAllPortSelect) || (needed & ~kErrorsAndWait).any()) co_return;
  try {
    auto question = ask(counters_request(Method::get, attribute, kAllPorts));
    const Mad reply = co_await question;
    PortReading sum;
    take_counters(attribute, reply, needed, sum);
    if (sum.values == Counts{}) zero_on_all_ports_ = needed;
  } catch (const Refused&) {
    co_return;  // the switch gives no sum after all, so each port is asked
  } catch (const NoAnswer&) {
    co_return;  // the sum takes a switch longest, so its ports may still answer
  }
}

}  // namespace pmad
