// Finds nodes and ports by whatever people call them, for every command and for plans.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "model/port.hpp"

namespace pmad {

struct NamedPorts {
  // One port of a switch, or each port of an adapter or of a host's adapters. Active ports come first.
  PortList ports;
  bool is_host = false;  // the name is a host's, and not that of one adapter or switch
  bool is_port = false;  // the name has the port's number in it
};

class Directory {
 public:
  enum class Reach : uint8_t { all, discovered };
  // The ports must outlive this.
  explicit Directory(const Ports& ports, uint8_t lmc = 0, Reach reach = Reach::all);

  // The text is a LID, a GUID or GID, a name in any form, a host, or a port as it is printed. `number` picks
  // that port of each node that has it. Gives no ports if nothing fits. Throws with the matches if several
  // nodes fit that are not the adapters of one host.
  NamedPorts look_up(std::string_view text, std::optional<uint8_t> number = {}) const;
  // Also throws if nothing fits.
  NamedPorts find(std::string_view text, std::optional<uint8_t> number = {}) const;
  // Also throws unless the two name exactly one port.
  const Port& find_one(std::string_view text, std::optional<uint8_t> number) const;

  // These give all the ports in order, or none.
  const PortList& with_guid(Guid node_or_port) const;
  PortList of_host(std::string_view name) const;
  // None also if several nodes have the name, or if it is the firmware's default.
  const PortList& named(std::string_view name) const;
  bool is_shared(std::string_view name) const;

 private:
  using Nodes = std::vector<const PortList*>;
  // From the strictest. The first form that fits any node decides.
  enum class Form : uint8_t { name, alias, any_case, short_name, host, first_word, count };

  const Nodes& with_key(Form form, const std::string& key) const;
  Nodes with_name(std::string_view name) const;
  Nodes with_host(std::string_view name) const;
  PortList with_address(std::string_view text) const;
  NamedPorts by_name(std::string_view text) const;

  const Ports& ports_;
  uint8_t lmc_;
  std::unordered_map<Guid, PortList> nodes_;
  std::deque<PortList> listed_;  // they have no GUIDs
  std::unordered_map<Guid, Guid> port_owners_;
  std::array<std::unordered_map<std::string, Nodes>, raw(Form::count)> by_form_;
};

// Takes " port 21" off the end of the text.
std::optional<uint8_t> take_port_number(std::string_view& text);

// Throws if the ports are on more than one node, and lists them.
void require_one_node(const PortList& ports, std::string_view name);

}  // namespace pmad
