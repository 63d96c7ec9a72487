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
  std::vector<PortRef> ends;
  std::string text;
  with_record(options.record, load_node_names(options.node_name_map), [&](Timeline& timeline) {
    const FabricSnapshot snapshot = timeline.snapshot_at(timeline.last_round());
    const PortNames name_of(snapshot.ports);
    for (const Port* port : cables_to_forget(snapshot, options.node.value_or(""), options.port)) {
      ends.push_back(port->self);
      text += printable(fmt::format("the next round forgets {} - {}", name_of(port->self),
                                    name_of(port->peer.value_or(port->self)))) +
              '\n';
    }
    ask_to_forget(record_file(options.record), ends);
    return 0;
  });
  fmt::print("{}", text);
  return 0;
}

}  // namespace pmad
