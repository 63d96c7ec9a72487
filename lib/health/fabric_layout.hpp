// What is wrong with where the cables lead, by a plan, a baseline or the fabric's own pattern.
#pragma once

#include "health/finding.hpp"
#include "topology/plan_match.hpp"

namespace pmad {

struct LayoutFinding {
  FindingKind kind{};
  const FabricPort* port = nullptr;  // the cable, by the end that is in its place
  // miswired: where the far end belongs. moved: where it was. same_leaf, duplicate: the other port.
  std::optional<CableEnd> other;
  size_t count = 0;  // few_uplinks: the leaf's. duplicate: the nodes with the name, or 0 for a GUID.
  size_t usual = 0;  // few_uplinks: those of most leaves
  std::string rail;  // wrong_rail: the adapter that most hosts have on the leaf
};
using LayoutFindings = std::vector<LayoutFinding>;

// One for each cable that is miswired or in no plan. Carrying them all out gives the plan.
LayoutFindings compare_with_plan(const Ports& ports, const MatchedPlan& plan);
// As add_planned_peers(), and also where a miswired cable has taken the far port and is not meant for this
// one.
void expect_planned_cables(Ports& ports, const MatchedPlan& plan);
// One for each cable that has moved. A node that has been replaced in its place has not.
LayoutFindings compare_with_baseline(const Ports& ports, const Ports& baseline);
// A pattern is applied only where most of the fabric obeys it.
LayoutFindings compare_with_pattern(const Ports& ports);

}  // namespace pmad
