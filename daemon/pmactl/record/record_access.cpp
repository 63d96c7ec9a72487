#include "record/record_access.hpp"

#include "base/fail.hpp"
#include "base/text.hpp"
#include "history/window.hpp"
#include "port/site_files.hpp"
#include "sysfs/host_links.hpp"
#include "topology/named_ports.hpp"

namespace pmad {

std::string record_file(const RecordFlags& flags) {
  return flags.file.empty() ? std::string(kDefaultRecord) : flags.file;
}

int with_record(const RecordFlags& flags, const std::function<int(RecordedFabric&)>& read) {
  const std::string file = record_file(flags);
  try {
    const Database database = open_record_to_read(file);
    RecordReader reader(database);
    if (reader.watched.empty()) fail("{} holds no round yet", file);
    return read(reader);
  } catch (const SqliteError& error) {
    fail("{}", record_problem(file, error));
  }
}

WallTime moment_from(std::string_view flag, const std::string& text, WallTime now) {
  try {
    const Since since = parse_since(text, local_zone);
    const auto* span = std::get_if<Millis>(&since);
    return span != nullptr ? now - *span : std::get<WallTime>(since);
  } catch (const std::runtime_error&) {
    fail(
        "{} takes a span such as 90s, 15m, 2h or 7d, @EPOCH, or a date such as '2026-03-01 03:10', not "
        "\"{}\"",
        flag, text.substr(0, 40));
  }
}

Thresholds record_thresholds(const Options& options) { return load_error_thresholds(options.threshold_file); }

std::vector<const FabricPort*> ports_called(const Ports& ports, const NodeNames& names,
                                            const std::string& name, std::optional<uint8_t> number) {
  std::vector<const FabricPort*> found;
  if (const auto value = parse_number(name)) {
    for (const FabricPort& port : ports) {
      const bool fits =
          raw(port.self.node->guid) == *value || (is_unicast(port.lid) && raw(port.lid) == *value);
      const bool is_repeat = !number && port.self.node->is_switch && !found.empty();
      if (fits && !is_repeat) found.push_back(&port);
    }
  }
  if (found.empty()) found = find_named(ports, names, name, number).ports;
  if (found.empty()) fail("\"{}\" is not the name, the LID or the GUID of a node on this subnet", name);
  if (number) std::erase_if(found, [&](const FabricPort* port) { return port->self.port != number; });
  if (found.empty()) fail("\"{}\" has no port {}", name, number.value_or(0));
  return found;
}

}  // namespace pmad
