#include "model/port_names.hpp"

#include <fmt/format.h>

#include <string_view>
#include <unordered_map>

#include "base/text.hpp"
#include "model/name_forms.hpp"

namespace pmad {

PortNames::PortNames(const Ports& ports) {
  std::unordered_map<std::string_view, Guid> owners;
  for (const Port& port : ports) {
    const Node& node = *port.self.node;
    if (owners.try_emplace(node.name, node.guid).first->second != node.guid) shared_.insert(node.name);
  }
}

std::string PortNames::operator()(const PortRef& end, std::optional<size_t> room) const {
  return with_tail(*end.node, end.node->is_listed() ? "" : fmt::format(" port {}", end.port), room);
}

std::string PortNames::with_tail(const Node& node, std::string tail, std::optional<size_t> room) const {
  if (node.has_guid() && (is_nameless(node.name) || shared_.contains(node.name)))
    tail.insert(0, " " + to_string(node.guid));
  return std::string(
      trimmed((room ? shortened(printable(node.name), *room - tail.size()) : node.name) + tail));
}

}  // namespace pmad
