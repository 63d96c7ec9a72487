// The cables that should be there. They are kept apart from what was seen.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "judge/finding.hpp"
#include "model/port.hpp"

namespace pmad {

struct ExpectedCable {
  enum class Origin : uint8_t {
    plan,
    dead_link,  // all that a record of version 1 kept of a plan
  };

  std::array<PortRef, 2> ends;
  Origin origin = Origin::plan;
  std::optional<ExpectedRate> rate;
  size_t row = 0;  // in the plan's file

  const PortRef& other_than(const PortRef& end) const { return ends[ends[0] == end ? 1 : 0]; }
};

class Expectations {
 public:
  // Neither end may have a cable yet.
  void add(ExpectedCable cable) {
    for (const PortRef& end : cable.ends) by_port_.emplace(end, cables_.size());
    cables_.push_back(std::move(cable));
  }
  // Null if none is expected there.
  const ExpectedCable* cable_at(const PortRef& end) const {
    const auto found = by_port_.find(end);
    return found != by_port_.end() ? &cables_[found->second] : nullptr;
  }
  // Null unless this very cable is expected.
  const ExpectedCable* cable_between(const PortRef& end, const std::optional<PortRef>& other) const {
    const ExpectedCable* cable = cable_at(end);
    return cable != nullptr && cable->other_than(end) == other ? cable : nullptr;
  }
  const std::vector<ExpectedCable>& cables() const { return cables_; }

  bool has_same_cables(const Expectations& other) const {
    return std::ranges::equal(cables_, other.cables_, [](const ExpectedCable& a, const ExpectedCable& b) {
      return a.ends == b.ends && a.origin == b.origin;
    });
  }

 private:
  std::vector<ExpectedCable> cables_;
  std::map<PortRef, size_t> by_port_;
};
using ExpectationsPtr = std::shared_ptr<const Expectations>;

}  // namespace pmad
