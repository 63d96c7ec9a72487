#include <nlohmann/json.hpp>

#include "port/connection.hpp"
#include "report/table.hpp"

namespace pmad {
namespace {

std::string remark_on(const CounterInfo& counter, uint64_t value, Capabilities capabilities) {
  const CounterAttribute attribute = announced_in(kExtended, capabilities)[counter.id] ? kExtended : kBasic;
  if (value == counter.in[attribute].field.max()) return "saturated";
  if (counter.unit == Unit::words) return with_si_prefix(static_cast<double>(to_bytes(Words{value}))) + "B";
  return {};
}

}  // namespace

int query_command(const Options& options) {
  Connection connection(options);
  RemoteAgent agent = connection.find_agent();
  const Readings readings = connection.requester.run(agent.read(options.port));
  if (options.json) {
    Json json = connection.identify(agent);
    json["counters"] = counters_json(readings);
    fmt::print("{}\n", to_text(json, 2));
    return 0;
  }
  Table table("lrl");
  for (const auto& counter : kCounters) {
    if (const auto& value = readings[counter.id]) {
      table.add({std::string(counter.name), std::to_string(*value),
                 remark_on(counter, *value, agent.capabilities())});
    }
  }
  fmt::print("# {}, {}\n{}", connection.title_of(agent), describe(agent), table.text());
  return 0;
}

}  // namespace pmad
