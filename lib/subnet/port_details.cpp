#include "subnet/port_details.hpp"

#include <algorithm>
#include <unordered_map>

#include "client/lanes.hpp"
#include "client/remote_details.hpp"
#include "subnet/agent_pass.hpp"

namespace pmad {
namespace {

// The ports whose FEC counters need a careful reading, each with the layout to read them in.
using FecLayouts = std::unordered_map<const Port*, DetailLayout>;

constexpr AgentOptions kStandardAgent{.choice = AgentChoice::as_stock};

bool has_counted(const Port& port, std::initializer_list<Counter> counters) {
  return std::ranges::any_of(counters,
                             [&](Counter counter) { return port.counters[counter].value_or(0) > 0; });
}

bool has_bit_errors(const Port& port) {
  return has_counted(port, {kSymbolErrors, kLinkErrorRecoveries, kRcvErrors, kLocalLinkIntegrityErrors});
}

// Where pmad was read, the standard agent has yet to say whether it has the counters.
bool may_have_fec_counters(const Port& port) {
  const bool is_external = port.self.port != 0;
  return is_external && (!port.is_down() || has_bit_errors(port)) &&
         (port.pmad || announces_fec(port.capabilities));
}

// Most replies show no errors in either layout, and then the layout is not worth an SMP.
FecLayouts read_fec_without_errors(Router& router, Ports& ports, const ReadingOptions& options) {
  FecLayouts with_errors;
  const auto read = [&](RemoteAgent& agent, Port& port) -> Task<> {
    if (port.pmad && !announces_fec(agent.capabilities())) co_return;
    auto question = agent.ask(details_request(Method::get, DetailLayout::rs_fec, port.self.port));
    const Mad reply = co_await question;
    if (shows_no_fec_errors(reply)) {
      decode_details(apparent_fec_layout(reply), reply, port.details);
    } else {
      with_errors[&port] = apparent_fec_layout(reply);
    }
  };
  AgentPass{.router = router,
            .route = options.route,
            .on_hosts = kStandardAgent,
            .at_port = read,
            .ports_at_once = 4,
            .is_for_optional_attribute = true}
      .run(by_agent(ports, may_have_fec_counters));
  return with_errors;
}

// By directed route, because an XDR node need not answer SMPs that are routed by LID.
void confirm_fec_layouts(SmpClient& smp, FecLayouts& layouts) {
  auto next = layouts.begin();
  smp.run(in_lanes(layouts.size(), SmpClient::kLanes, [&](size_t) -> Task<> {
    auto& entry = *next++;
    const Port& port = *entry.first;
    const auto& directed = port.self.node->route;
    if (!port.discovered || !directed) co_return;
    const SmpRoute route = *directed;
    const Capabilities announced{kRsFecCounters};
    const auto layout = co_await find_fec_layout(smp, route, port.self.port, announced);
    if (layout) entry.second = *layout;
  }));
}

// An agent without RS-FEC has no way to announce the plain layout, which came with FDR.
void add_unannounced_fec(const Ports& ports, FecLayouts& layouts) {
  for (const Port& port : ports) {
    const auto rate = port.link ? port.link->rate : std::nullopt;
    if (rate && rate->speed >= Speed::fdr && has_bit_errors(port) && port.details.empty() &&
        !announces_fec(port.capabilities))
      layouts.try_emplace(&port, DetailLayout::extended_speeds);
  }
}

std::vector<DetailLayout> details_to_read(const Port& port, const FecLayouts& fec) {
  std::vector<DetailLayout> layouts;
  if (has_counted(port, {kRcvErrors, kRcvSwitchRelayErrors})) layouts.push_back(DetailLayout::rcv_errors);
  if (has_counted(port, {kXmitDiscards})) layouts.push_back(DetailLayout::xmit_discards);
  if (const auto found = fec.find(&port); found != fec.end()) layouts.push_back(found->second);
  return layouts;
}

}  // namespace

void read_port_details(Router& router, SmpClient* smp, Ports& ports, const ReadingOptions& options) {
  FecLayouts fec;
  if (options.fec_everywhere) {
    fec = read_fec_without_errors(router, ports, options);
    if (smp != nullptr) confirm_fec_layouts(*smp, fec);
    add_unannounced_fec(ports, fec);
  }
  const auto read = [&](RemoteAgent& agent, Port& port) -> Task<> {
    auto reading = read_details(agent, port.self.port, details_to_read(port, fec));
    const Details details = co_await reading;
    port.details.insert(port.details.begin(), details.begin(), details.end());
  };
  AgentPass{router, options.route, kStandardAgent, read}.run(
      by_agent(ports, [&](const Port& port) { return !details_to_read(port, fec).empty(); }));
}

}  // namespace pmad
