#include "judge/finding.hpp"

#include <algorithm>
#include <string_view>
#include <tuple>

#include "judge/measures.hpp"

namespace pmad {
namespace {

bool is_in_case(const Finding& finding, KindCase wanted) {
  switch (wanted) {
    case KindCase::fault: return finding.is_fault() || finding.is_planned;
    case KindCase::warning: return finding.severity == Severity::warning;
    case KindCase::link_is_down: return finding.state == LinkState::down;
    case KindCase::discard: return measure_named(finding.counter).measure_class == MeasureClass::discard;
    case KindCase::remote_error:
      return measure_named(finding.counter).measure_class == MeasureClass::remote_error;
    case KindCase::dead_connection:
      return measure_named(finding.counter).measure_class == MeasureClass::dead_connection;
    case KindCase::undated: return finding.dating == Dating::undated;
    case KindCase::restart: return finding.has_restarted;
    case KindCase::any: break;
  }
  return true;
}

constexpr bool ends_its_kind(const KindRow& row) { return row.applies_to == KindCase::any; }
static_assert(ends_its_kind(kFindingKinds.back()) &&
                  std::ranges::adjacent_find(kFindingKinds,
                                             [](const KindRow& row, const KindRow& next) {
                                               return ends_its_kind(row) == (row.name == next.name);
                                             }) == kFindingKinds.end(),
              "a kind's rows stand together, and only the last is for any case");

auto order_of(const Finding& finding) {
  double shortfall = finding.rate && finding.expected ? finding.expected->gbps / finding.rate->gbps() : 0;
  if (finding.usual)
    shortfall = static_cast<double>(*finding.usual) - static_cast<double>(finding.count.value_or(0));
  // Notes of one rank are listed together, so that a table can show the largest few.
  const FindingKind kind = finding.severity == Severity::note ? FindingKind() : finding.kind;
  return std::tuple(-raw(finding.severity), finding.is_fault() && finding.has_ended(), finding.row().rank,
                    kind, finding.state, -shortfall, -finding.value.value_or(0), ~finding.count.value_or(0));
}

}  // namespace

const KindRow& Finding::row() const {
  return *std::find_if(kFindingKinds.begin() + kind.first_row, kFindingKinds.end(),
                       [&](const KindRow& row) { return is_in_case(*this, row.applies_to); });
}

std::string_view Finding::advice() const {
  if (is_planned) return "";
  return is_after_new_cable ? kSuspectThePort : row().advice;
}

std::string_view Finding::label() const {
  if (is_planned && !is_fault()) return "downtime";
  if (host_text.empty() || severity == Severity::note) return row().label;
  return is_fault() ? "unhealthy" : kSeverityNames[raw(severity)];
}

bool is_worse(const Finding& a, const Finding& b) { return order_of(a) < order_of(b); }

}  // namespace pmad
