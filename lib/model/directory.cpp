#include "model/directory.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "model/host_ranges.hpp"
#include "model/name_forms.hpp"

namespace pmad {
namespace {

constexpr size_t kMatchesShown = 8;
constexpr std::string_view kPortWord = " port ";

const Node& node_of(const PortList* ports) { return *ports->front()->self.node; }

std::string first_word_key(std::string_view name) {
  const std::string key = name_key(name);
  return key.substr(0, key.find(' '));
}

// "0x0002c90300a1b2c0", "0002:c903:00a1:b2c0" as sysfs has it, or a GID that ends with it.
std::optional<Guid> guid_in(std::string_view text) {
  if (const auto number = parse_number(text)) return Guid{*number};
  for (const std::string_view prefix : {"", "::"}) {
    const bool has_four_groups = std::ranges::count(text, ':') == 3;
    const auto gid =
        prefix.empty() || has_four_groups ? Gid::parse(fmt::format("{}{}", prefix, text)) : std::nullopt;
    if (gid && !gid->is_ipv4()) return gid->guid();
  }
  return std::nullopt;
}

// Of each node: the port with that number, or else one port of a switch and all of an adapter's.
PortList chosen_ports(const PortList& ports, std::optional<uint8_t> number) {
  PortList chosen;
  for (const Port* port : ports) {
    const NodePtr& node = port->self.node;
    const bool has_that_port = number && std::ranges::count(ports, PortRef{node, *number}, &Port::self) > 0;
    const bool is_first = chosen.empty() || chosen.back()->self.node->guid != node->guid;
    if (has_that_port ? port->self.port == number : is_first || !node->is_switch()) chosen.push_back(port);
  }
  std::ranges::stable_partition(
      chosen, [](const Port* port) { return port->link && port->link->state == PortState::active; });
  return chosen;
}

PortList ports_of_all(const std::vector<const PortList*>& nodes) {
  PortList ports;
  for (const PortList* node : nodes) ports.insert(ports.end(), node->begin(), node->end());
  return ports;
}

// A host numbers its adapters, so two with one description are in two hosts, such as two "localhost". So are
// two with different domains.
bool are_of_one_host(const std::vector<const PortList*>& nodes) {
  std::set<std::string_view> descriptions;
  std::set<std::string> domains;
  return std::ranges::all_of(nodes, [&](const PortList* ports) {
    const Node& node = node_of(ports);
    if (const std::string host = first_word_key(node.name); host != host_key(host)) domains.insert(host);
    return !node.is_switch() && domains.size() <= 1 &&
           (!node.aliases.empty() || descriptions.insert(node.name).second);
  });
}

}  // namespace

Directory::Directory(const Ports& ports, uint8_t lmc, Reach reach) : ports_(ports), lmc_(lmc) {
  for (const Port& port : ports) {
    const Node& node = *port.self.node;
    if ((!node.has_guid() && !node.is_listed()) || (reach == Reach::discovered && !port.discovered)) continue;
    PortList& its_ports = node.is_listed() ? listed_.emplace_back() : nodes_[node.guid];
    its_ports.push_back(&port);
    if (port.self.guid != Guid{}) port_owners_.try_emplace(port.self.guid, node.guid);
    if (its_ports.size() > 1) continue;
    const auto add = [&](Form form, const std::string& key) {
      Nodes& nodes = by_form_.at(raw(form))[key];
      if (!key.empty() && (nodes.empty() || nodes.back() != &its_ports)) nodes.push_back(&its_ports);
    };
    const auto add_forms = [&](Form exact, const std::string& name) {
      add(exact, name);
      add(Form::any_case, name_key(name));
      add(Form::short_name, node_key(name));
      add(Form::host, node.is_switch() ? "" : host_key(name));
      add(Form::first_word, first_word_key(name));
      // The chips of a modular switch all have its name.
      add(Form::first_word, node_key(name.substr(0, name.find('/'))));
    };
    add_forms(Form::name, node.name);
    for (const std::string& alias : node.aliases) add_forms(Form::alias, alias);
  }
}

bool Directory::is_shared(std::string_view name) const {
  return !is_nameless(name) && with_name(name).size() > 1;
}

const Directory::Nodes& Directory::with_key(Form form, const std::string& key) const {
  static const Nodes kNone;
  const auto found = by_form_.at(raw(form)).find(key);
  return found != by_form_.at(raw(form)).end() ? found->second : kNone;
}

Directory::Nodes Directory::with_name(std::string_view name) const {
  for (const auto& [form, key] :
       {std::pair(Form::name, std::string(name)), std::pair(Form::alias, std::string(name)),
        std::pair(Form::any_case, name_key(name)), std::pair(Form::short_name, node_key(name))}) {
    if (const Nodes& nodes = with_key(form, key); !nodes.empty()) return nodes;
  }
  return {};
}

// A name with a domain leaves out the hosts of other domains, if any host has that one.
Directory::Nodes Directory::with_host(std::string_view name) const {
  Nodes nodes = with_key(Form::host, host_key(name));
  const std::string asked = first_word_key(name);
  if (asked == host_key(name) || with_key(Form::first_word, asked).empty()) return nodes;
  std::erase_if(nodes, [&](const PortList* ports) {
    const std::string host = first_word_key(node_of(ports).name);
    return host != asked && host != host_key(host);
  });
  return nodes;
}

const PortList& Directory::with_guid(Guid node_or_port) const {
  static const PortList kNone;
  if (const auto node = nodes_.find(node_or_port); node != nodes_.end()) return node->second;
  const auto owner = port_owners_.find(node_or_port);
  return owner != port_owners_.end() ? nodes_.at(owner->second) : kNone;
}

PortList Directory::of_host(std::string_view name) const { return ports_of_all(with_host(name)); }

const PortList& Directory::named(std::string_view name) const {
  const Nodes nodes = is_nameless(name) ? Nodes() : with_name(name);
  return nodes.size() == 1 ? *nodes.front() : with_guid({});
}

PortList Directory::with_address(std::string_view text) const {
  // A node that is printed with its GUID has that last.
  const std::string_view last_word = text.substr(text.rfind(' ') + 1);
  const auto guid = last_word == text || last_word.starts_with("0x") ? guid_in(last_word) : std::nullopt;
  if (!guid) return {};
  PortList found = with_guid(*guid);
  if (!nodes_.contains(*guid))
    std::erase_if(found, [&](const Port* port) { return port->self.guid != *guid; });
  const auto lid = static_cast<Lid>(raw(*guid));
  if (raw(*guid) > UINT16_MAX || !is_unicast(lid) || !parse_number(text)) return found;
  // The LID of a port that is gone may be another's by now.
  for (const auto& [base, is_discovered] :
       {std::pair(lid, true), std::pair(with_path_bits(lid, lmc_, 0), true), std::pair(lid, false)}) {
    PortList with_lid;
    for (const Port& port : ports_) {
      if (port.lid == base && port.discovered == is_discovered) with_lid.push_back(&port);
    }
    if (!with_lid.empty()) return with_lid;
  }
  return found;
}

NamedPorts Directory::by_name(std::string_view text) const {
  Nodes nodes = with_name(text);
  const bool is_word = nodes.empty() && trimmed(text).find(' ') == std::string::npos;
  if (is_word) nodes = with_host(text);
  if (is_word && nodes.empty()) nodes = with_key(Form::first_word, name_key(text));
  const auto is_one_host = [&] { return (is_word || nodes.size() > 1) && are_of_one_host(nodes); };
  // A node that is there comes before a namesake that is gone.
  const auto is_gone = [](const PortList* ports) { return std::ranges::none_of(*ports, &Port::discovered); };
  if (!is_one_host() && !std::ranges::all_of(nodes, is_gone)) std::erase_if(nodes, is_gone);
  return {ports_of_all(nodes), !nodes.empty() && is_one_host()};
}

NamedPorts Directory::look_up(std::string_view text, std::optional<uint8_t> number) const {
  NamedPorts named{with_address(trimmed(text))};
  if (named.ports.empty()) named = by_name(text);
  if (std::string_view name = text; named.ports.empty()) {
    const auto printed = take_port_number(name);
    if (!printed || number.value_or(*printed) != *printed) return {};
    named = look_up(name, printed);
    std::erase_if(named.ports, [&](const Port* port) { return port->self.port != printed; });
    named.is_port = true;
    return named;
  }
  named.ports = chosen_ports(named.ports, number);
  if (!named.is_host) require_one_node(named.ports, text);
  return named;
}

NamedPorts Directory::find(std::string_view text, std::optional<uint8_t> number) const {
  NamedPorts named = look_up(text, number);
  if (named.ports.empty())
    fail("\"{}\" is not the name, the LID or the GUID of a node on this subnet", printable(text));
  return named;
}

const Port& Directory::find_one(std::string_view text, std::optional<uint8_t> number) const {
  NamedPorts named = find(text, number);
  if (number) std::erase_if(named.ports, [&](const Port* port) { return port->self.port != number; });
  if (named.ports.empty()) fail("\"{}\" has no port {}", printable(text), number.value_or(0));
  require_one_node(named.ports, text);
  if (!number && !named.is_port && (named.ports.size() > 1 || named.ports.front()->self.node->is_switch()))
    fail("\"{}\" has several ports: give the number of a port after it", printable(text));
  return *named.ports.front();
}

std::optional<uint8_t> take_port_number(std::string_view& text) {
  const size_t at = text.rfind(kPortWord);
  const auto number =
      at != std::string::npos ? parse_number(text.substr(at + kPortWord.size())) : std::nullopt;
  if (!number || *number > UINT8_MAX) return std::nullopt;
  text = text.substr(0, at);
  return static_cast<uint8_t>(*number);
}

void require_one_node(const PortList& ports, std::string_view name) {
  std::map<Guid, const Port*> nodes;
  for (const Port* port : ports) nodes.try_emplace(port->self.node->guid, port);
  if (nodes.size() <= 1) return;
  std::string list;
  for (size_t shown = 0; const auto& [guid, port] : nodes) {
    if (shown++ < kMatchesShown)
      list += fmt::format("\n  {}  LID {}  {}", guid, port->lid, printable(port->self.node->name));
  }
  if (nodes.size() > kMatchesShown) list += fmt::format("\n  and {} more", nodes.size() - kMatchesShown);
  fail("{} nodes are named \"{}\"; give the GUID, the LID or the full name of one:{}", nodes.size(),
       printable(name), list);
}

}  // namespace pmad
