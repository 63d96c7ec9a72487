#include "client/remote_details.hpp"

#include <algorithm>
#include <list>
#include <set>

#include "base/fail.hpp"

namespace pmad {
namespace {

// An agent answers in order, so a request that is unanswered this long after a later one was ignored.
constexpr Duration kDetailsGrace = 50ms;
constexpr size_t kPortCountersEnd = 64 + 44;

bool is_success(const std::optional<Mad>& reply) { return reply && status_of(*reply) == Status::ok; }

// mlx5's driver answers any attribute with PortCounters, and with success.
bool is_port_counters(const Mad& reply, const Mad& before, const Mad& after) {
  const auto lies_between = [&](const CounterInfo& counter) {
    const Field field = counter.in[kBasic].field;
    if (!field.exists()) return true;
    return get(before, field) <= get(reply, field) && get(reply, field) <= get(after, field);
  };
  return std::ranges::all_of(kCounters, lies_between) &&
         std::equal(reply.begin() + kPortCountersEnd, reply.end(), after.begin() + kPortCountersEnd);
}

}  // namespace

Task<std::optional<DetailLayout>> find_fec_layout(SmpClient& smp, SmpRoute route, uint8_t port,
                                                  Capabilities pma) {
  // Port 0 is where a switch has its capabilities, and on an adapter the port that is asked.
  const auto port_info = co_await smp.get(route, SmpAttribute::port_info, 0);
  if (!port_info) co_return std::nullopt;
  const PortCapabilities can = decode_port_capabilities(*port_info);
  if (!announces_fec(pma) && !can.extended_speeds) co_return std::nullopt;
  if (!announces_fec(pma) || !can.port_info_extended) co_return DetailLayout::extended_speeds;

  const auto extended = co_await smp.get(route, SmpAttribute::port_info_extended, port);
  if (!extended) co_return std::nullopt;
  co_return is_rs_fec_active(*extended) ? DetailLayout::rs_fec : DetailLayout::extended_speeds;
}

Task<Details> read_details(RemoteAgent& agent, uint8_t port, std::vector<DetailLayout> layouts) {
  const Mad counters = counters_request(Method::get, kBasic, port);
  Exchange first(agent.requester(), counters, agent.address());
  const std::optional<Mad> before = co_await first;
  Details details;
  if (!is_success(before)) co_return details;
  std::list<Exchange> questions;
  for (const DetailLayout layout : layouts) {
    questions.emplace_back(agent.requester(), details_request(Method::get, layout, port), agent.address());
  }
  Exchange last(agent.requester(), counters, agent.address());
  auto layout = layouts.begin();
  for (Exchange& question : questions) {
    // FEC's counters can make a fault, so an agent that announces them has the whole timeout.
    const bool is_announced =
        *layout++ >= DetailLayout::extended_speeds && announces_fec(agent.capabilities());
    if (!is_announced) last.then_hurry(question, kDetailsGrace);
  }
  const std::optional<Mad> after = co_await last;

  layout = layouts.begin();
  for (Exchange& question : questions) {
    const std::optional<Mad> reply = co_await question;
    if (reply && before && after && is_success(reply) && is_success(after) &&
        !is_port_counters(*reply, *before, *after)) {
      decode_details(*layout, *reply, details);
    }
    ++layout;
  }
  co_return details;
}

Task<> clear_details(RemoteAgent& agent, uint8_t port, const Details& details) {
  std::set<DetailLayout> layouts;
  for (const Detail& detail : details) {
    if (detail.value > 0) layouts.insert(detail.info->layout);
  }
  for (const DetailLayout layout : layouts) {
    const Mad request = details_request(Method::set, layout, port);
    Exchange exchange(agent.requester(), request, agent.address());
    const std::optional<Mad> reply = co_await exchange;
    if (!is_success(reply)) {
      fail("{} did not clear {} of port {}", to_string(agent.address()), describe(attribute_of(request)),
           port);
    }
  }
}

}  // namespace pmad
