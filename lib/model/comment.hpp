// What an operator has said about the fabric. The record keeps it, with who said it and when.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "history/counts.hpp"
#include "model/port.hpp"

namespace pmad {

struct Comment {
  enum class Kind : uint8_t {
    ack,       // these faults are known
    downtime,  // these nodes are under maintenance
    resolve,   // these faults were mended
    rate,      // this cable's rate is right
  };
  static constexpr auto kKindNames = std::to_array<std::string_view>({"ack", "downtime", "resolve", "rate"});

  std::string id;
  Kind kind{};
  // These three are other people's text.
  std::string subject;
  std::string author;
  std::string text;
  WallTime written;
  Period when;  // in which an ack or a downtime holds
  // Who last ended it early or deleted it.
  std::string changed_by;
  std::optional<WallTime> changed;
  bool is_deleted = false;

  // The ID of each fault, and how often that had got worse by then.
  std::map<int64_t, unsigned> faults;
  // The nodes of a downtime. A node that replaces one of them is known by its machine_key().
  std::set<Guid> nodes;
  std::set<std::string> machines;
  // The cable whose rate is right.
  std::set<std::pair<Guid, uint8_t>> ends;
  std::optional<LinkRate> rate;

  bool has_period() const { return kind == Kind::ack || kind == Kind::downtime; }
  bool is(Kind wanted) const { return kind == wanted && !is_deleted; }
  bool holds_at(WallTime time) const { return when.since <= time && time < when.until; }
  bool covers(const Node& node) const;
  bool accepts(const PortRef& near, const std::optional<PortRef>& far, std::optional<LinkRate> seen) const;
};

// Oldest first.
using Comments = std::vector<Comment>;

// What a switch or a host is called, in any spelling. Empty if the node has no name of its own.
std::string machine_key(const Node& node);

// The times in which any of the nodes is under maintenance. Downtimes that meet are joined.
std::vector<Period> downtimes_of(const Comments& comments, const std::vector<NodePtr>& nodes);

}  // namespace pmad
