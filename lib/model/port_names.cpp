#include "model/port_names.hpp"

#include <fmt/format.h>

#include <string_view>
#include <unordered_map>
#include <utility>

#include "base/text.hpp"
#include "model/name_forms.hpp"

namespace pmad {
namespace {

std::string port_suffix(const PortRef& end) {
  return end.node->is_listed() ? "" : fmt::format(" port {}", end.port);
}

std::string joined_within(const std::string& name, const std::string& tail, std::optional<size_t> room) {
  return std::string(trimmed((room ? shortened(printable(name), *room - tail.size()) : name) + tail));
}

}  // namespace

PortNames::PortNames(const Ports& ports) {
  std::unordered_map<std::string_view, Guid> owners;
  std::unordered_map<std::string_view, Guid> switches;
  for (const Node* last = nullptr; const Port& port : ports) {
    const Node& node = *port.self.node;
    if (std::exchange(last, &node) == &node) continue;
    if (node.is_switch() &&
        switches.try_emplace(switch_name(node.name), node.guid).first->second != node.guid)
      shared_by_switches_.emplace(switch_name(node.name));
    if (owners.try_emplace(node.name, node.guid).first->second != node.guid) shared_.insert(node.name);
  }
}

void PortNames::add(const PortNames& other) {
  shared_.insert(other.shared_.begin(), other.shared_.end());
  shared_by_switches_.insert(other.shared_by_switches_.begin(), other.shared_by_switches_.end());
}

std::string PortNames::brief(const PortRef& end, std::optional<size_t> room) const {
  return brief_with_tail(*end.node, port_suffix(end), room);
}

std::string PortNames::operator()(const PortRef& end) const {
  return with_tail(*end.node, port_suffix(end), {});
}

std::string manager_text(const PortNames& name_of, const Port& port) {
  const auto [state, priority] = port.manager.value_or(ManagerInfo{});
  const std::string name = port.self.node->is_switch() ? name_of(*port.self.node) : name_of(port.self);
  if (state == ManagerInfo::State::silent) return name + " (silent)";
  return fmt::format("{} ({} with priority {})", name, ManagerInfo::kStateNames.at(raw(state)), priority);
}

std::string PortNames::with_tail(const Node& node, std::string tail, std::optional<size_t> room) const {
  if (node.has_guid() && (is_nameless(node.name) || shared_.contains(node.name)))
    tail.insert(0, " " + to_string(node.guid));
  return joined_within(node.name, tail, room);
}

std::string PortNames::brief_with_tail(const Node& node, std::string tail, std::optional<size_t> room) const {
  if (!node.is_switch()) return with_tail(node, std::move(tail), room);
  const std::string name = short_name(node);
  if (node.has_guid() && shared_by_switches_.contains(name)) tail.insert(0, " " + to_string(node.guid));
  return joined_within(name, tail, room);
}

}  // namespace pmad
