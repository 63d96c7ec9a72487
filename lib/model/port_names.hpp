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
  void add(const PortNames& other) { shared_.insert(other.shared_.begin(), other.shared_.end()); }

  // "leaf3 port 21". A node whose name does not tell it apart has its GUID too. To fit `room`, the name is
  // made printable and cut.
  std::string operator()(const PortRef& end, std::optional<size_t> room = {}) const;
  std::string operator()(const Node& node, std::optional<size_t> room = {}) const {
    return with_tail(node, "", room);
  }

 private:
  std::string with_tail(const Node& node, std::string tail, std::optional<size_t> room) const;

  std::set<std::string> shared_;
};

}  // namespace pmad
