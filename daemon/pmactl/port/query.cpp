#include "format/table.hpp"
#include "json/counters_json.hpp"
#include "port/port_reader.hpp"

namespace pmad {
namespace {

std::string remark_on(const CounterInfo& counter, const PortAnswer& seen) {
  if (seen.status && seen.status->unreadable[counter.id]) return "unreadable, last good value";
  if (seen.reading.saturated[counter.id]) return "saturated";
  if (counter.unit != Unit::words) return {};
  return with_si_prefix(static_cast<double>(to_bytes(Words{seen.reading.values[counter.id]}))) + "B";
}

}  // namespace

int query_command(const QueryOptions& options) {
  const auto [reader, seen] = start_reading(options, LocalSource::agent);
  const Details details = reader->read_details();
  if (options.json) {
    Json json = reader->identify();
    add_observation(json, seen, options);
    if (!details.empty()) json["details"] = details_json(details);
    fmt::print("{}\n", to_text(json, 2));
    return 0;
  }
  Table table("lrl");
  for (const auto& counter : kCounters) {
    if (const auto value = seen.reading[counter.id]) {
      table.add({std::string(counter.name), std::to_string(*value), remark_on(counter, seen)});
    }
  }
  for (const auto& [info, value] : details) {
    if (value > 0)
      table.add({info->name, std::to_string(value), value == info->field.max() ? "saturated" : ""});
  }
  for (const auto& [name, value] : seen.driver_counters) table.add({name, std::to_string(value)});
  for (const auto& [name, value] : seen.driver_values) table.add({name, std::to_string(value), "no counter"});
  fmt::print("# {}\n{}", reader->heading(), table.text());
  return 0;
}

}  // namespace pmad
