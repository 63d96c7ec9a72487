#include <fmt/format.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "model/directory.hpp"
#include "model/port_names.hpp"
#include "port/site_files.hpp"
#include "record/record_access.hpp"
#include "record/record_commands.hpp"
#include "record/record_writer.hpp"

namespace pmad {
namespace {

// A port's number picks its cable, dead or not. A node alone means all its dead cables.
PortList cables_to_forget(const FabricSnapshot& snapshot, const std::string& name,
                          std::optional<uint8_t> number) {
  const Directory directory(snapshot.ports, snapshot.routes.lmc);
  const NamedPorts named = directory.find(name, number);
  const bool is_one_port = number || named.is_port;
  const Node& node = *named.ports.front()->self.node;
  PortList found = node.is_switch() ? directory.with_guid(node.guid) : named.ports;
  if (is_one_port) found = {&directory.find_one(name, number)};
  std::erase_if(found, [&](const Port* port) { return !port->peer || (port->is_up() && !is_one_port); });
  if (found.empty())
    fail("the record has no {} \"{}\"", is_one_port ? "cable at that port of" : "dead cable at", name);
  return found;
}

}  // namespace

int forget_cable_command(const RecordOptions& options) {
  const std::string name = options.node.value_or("");
  OpenRecords records = open_records(options.records, load_node_names(options.node_name_map));
  const OpenRecord& record = record_with(records, name, options.port);
  const FabricSnapshot snapshot = record.timeline.snapshot_at(record.timeline.last_round());
  const PortNames name_of(snapshot.ports);
  std::vector<PortRef> ends;
  std::string text;
  for (const Port* port : cables_to_forget(snapshot, name, options.port)) {
    ends.push_back(port->self);
    text += printable(fmt::format("the next round forgets {} - {}", name_of(port->self),
                                  name_of(port->peer.value_or(port->self)))) +
            '\n';
  }
  in_record(record.file, [&] { ask_to_forget(record.file, ends); });
  fmt::print("{}", text);
  return 0;
}

}  // namespace pmad
