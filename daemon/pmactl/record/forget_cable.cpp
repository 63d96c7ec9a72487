#include "base/fail.hpp"
#include "base/text.hpp"
#include "port/site_files.hpp"
#include "record/record_access.hpp"
#include "store/record_writer.hpp"

namespace pmad {
namespace {

// A port's number picks its cable, dead or not. A node alone means all its dead cables.
std::vector<const FabricPort*> cables_to_forget(const Ports& ports, const Options& options,
                                                const RecordFlags& flags) {
  const std::string name = flags.node.value_or("");
  std::vector<const FabricPort*> found =
      ports_called(ports, load_node_names(options.node_name_map), name, flags.port);
  if (const Node& node = *found.front()->self.node; node.is_switch && !flags.port) {
    found.clear();
    for (const FabricPort& port : ports) {
      if (port.self.node->guid == node.guid) found.push_back(&port);
    }
  }
  std::erase_if(found, [&](const FabricPort* port) { return !port->peer || (port->is_up() && !flags.port); });
  if (found.empty())
    fail("the record has no {} \"{}\"", flags.port ? "cable at that port of" : "dead cable at", name);
  return found;
}

}  // namespace

int forget_cable_command(const Options& options, const RecordFlags& flags) {
  return with_record(flags, [&](RecordedFabric& fabric) {
    const Ports ports = fabric.ports_at(fabric.watched.back().until);
    std::vector<PortKey> ends;
    std::string text;
    for (const FabricPort* port : cables_to_forget(ports, options, flags)) {
      ends.push_back(port->key());
      text += printable(fmt::format("the next round forgets {} - {}", port->self.name(),
                                    port->peer.value_or(port->self).name())) +
              '\n';
    }
    ask_to_forget(record_file(flags), ends);
    fmt::print("{}", text);
    return 0;
  });
}

}  // namespace pmad
