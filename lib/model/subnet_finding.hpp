// What one round's checks of the subnet found.
#pragma once

#include <vector>

#include "model/subject.hpp"

namespace pmad {

// The hosts of these leaves cannot reach these ports.
struct Cut {
  std::vector<PortRef> leaves;  // whole nodes
  std::vector<PortRef> targets;

  bool operator==(const Cut&) const = default;
};

struct SubnetFinding {
  Subject subject;  // it holds no findings
  Finding finding;
  std::vector<Cut> cuts;

  // It is the same defect, though it may harm other hosts by now.
  bool goes_on_as(const SubnetFinding& later) const {
    return key_of(subject) == key_of(later.subject) && finding.kind == later.finding.kind &&
           finding.detail == later.finding.detail;
  }
  bool operator==(const SubnetFinding& other) const {
    return key_of(subject) == key_of(other.subject) && finding == other.finding && cuts == other.cuts;
  }
};
using SubnetFindings = std::vector<SubnetFinding>;

}  // namespace pmad
