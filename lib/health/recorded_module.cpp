#include "health/recorded_module.hpp"

#include <algorithm>

#include "health/phy_rules.hpp"

namespace pmad {
namespace {

constexpr double kRecordedBerStep = 3;

bool has_stepped(std::optional<double> last, std::optional<double> now) {
  if (!last || !now) return now.has_value();
  const double ratio = std::max(*now, kLeastComparedRawBer) / std::max(*last, kLeastComparedRawBer);
  return ratio >= kRecordedBerStep || ratio <= 1 / kRecordedBerStep;
}

std::string faulty_measure(const RecordedModule& entry) { return entry.fault ? entry.fault->counter : ""; }

}  // namespace

std::optional<RecordedModule> module_change(const RecordedModule* last, const PhyReading& reading) {
  if (!reading.cable || !reading.operation) return std::nullopt;
  RecordedModule now{reading.serial()};
  if (const auto rates = phy_rates(reading); rates && has_enough_bits(*rates)) now.raw_ber = rates->raw.rate;
  const std::vector<Finding> findings = judge_phy(reading, std::nullopt, Side::near);
  if (const auto fault = std::ranges::find_if(findings, &Finding::is_fault); fault != findings.end())
    now.fault = *fault;

  if (last == nullptr || last->serial != now.serial) return now;
  // An active link whose errors cannot be judged has not been seen to recover.
  if (reading.is_active() && !now.raw_ber && !now.fault) return std::nullopt;
  const bool differs =
      faulty_measure(*last) != faulty_measure(now) || has_stepped(last->raw_ber, now.raw_ber);
  return differs ? std::optional(now) : std::nullopt;
}

}  // namespace pmad
