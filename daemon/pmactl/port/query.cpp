#include <nlohmann/json.hpp>

#include "port/connection.hpp"
#include "report/table.hpp"

namespace pmad {
namespace {

std::string remark_on(const CounterInfo& counter, const PortReading& reading, CounterSet unreadable) {
  if (unreadable[counter.id]) return "unreadable, last good value";
  if (reading.saturated[counter.id]) return "saturated";
  const uint64_t value = reading.values[counter.id];
  if (counter.unit == Unit::words) return with_si_prefix(static_cast<double>(to_bytes(Words{value}))) + "B";
  return {};
}

}  // namespace

int query_command(const Options& options) {
  Connection connection(options);
  RemoteAgent agent = connection.find_agent();
  const PortReading reading = connection.requester.run(agent.read(options.port));
  if (options.json) {
    Json json = connection.identify(agent);
    add_reading(json, reading, agent.status());
    fmt::print("{}\n", to_text(json, 2));
    return 0;
  }
  Table table("lrl");
  for (const auto& counter : kCounters) {
    if (const auto value = reading[counter.id]) {
      table.add({std::string(counter.name), std::to_string(*value),
                 remark_on(counter, reading, agent.status() ? agent.status()->unreadable : CounterSet())});
    }
  }
  fmt::print("# {}, {}\n{}", connection.title_of(agent), describe(agent), table.text());
  return 0;
}

}  // namespace pmad
