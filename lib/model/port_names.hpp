// The one way to print a node or a port. The results hold other people's text.
#pragma once

#include <optional>
#include <set>
#include <string>

#include "model/port.hpp"

namespace pmad {

class PortNames {
 public:
  PortNames() = default;
  explicit PortNames(const Ports& ports);

  // Takes in the names that another subnet shares.
  void add(const PortNames& other);

  // "MF0;leaf3:MQM8700/U1 port 21". A node whose name does not tell it apart has its GUID too.
  std::string operator()(const PortRef& end) const;
  std::string operator()(const Node& node) const { return with_tail(node, "", {}); }
  // The same, with "leaf3" for a managed switch. To fit `room`, the name is made printable and cut.
  std::string brief(const PortRef& end, std::optional<size_t> room = {}) const;
  std::string brief(const Node& node, std::optional<size_t> room = {}) const {
    return brief_with_tail(node, "", room);
  }

 private:
  std::string with_tail(const Node& node, std::string tail, std::optional<size_t> room) const;
  std::string brief_with_tail(const Node& node, std::string tail, std::optional<size_t> room) const;

  std::set<std::string> shared_;
  std::set<std::string> shared_by_switches_;  // short names
};

// "sm1 mlx5_0 port 1 (master with priority 15)".
std::string manager_text(const PortNames& name_of, const Port& port);

}  // namespace pmad
