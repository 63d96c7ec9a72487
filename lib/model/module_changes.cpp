#include "model/module_changes.hpp"

#include <algorithm>
#include <vector>

namespace pmad {
namespace {

constexpr size_t kFewestLikeEnds = 8;
constexpr double kKeptBerStep = 3;
// Lower raw error rates are too few errors to compare.
constexpr double kLeastComparedRawBer = 1e-12;

bool has_stepped(std::optional<double> last, std::optional<double> now) {
  if (!last || !now) return now.has_value();
  const double ratio = std::max(*now, kLeastComparedRawBer) / std::max(*last, kLeastComparedRawBer);
  return ratio >= kKeptBerStep || ratio <= 1 / kKeptBerStep;
}

bool is_near_a_limit(const Measurement& measurement) { return judge_measurement(measurement).has_value(); }

// A rate covers up to an hour, and its errors may all be older than the last reading.
bool has_no_new_errors(const Measurement& rate, const BitCounts& from, const BitCounts& to) {
  if (rate.measure == kSymbolBer) return to.symbol == from.symbol;
  return (rate.measure == kEffectiveBer || rate.measure == kEffectiveBerWithPlr) &&
         to.effective == from.effective;
}

bool is_unread(const Measurement& measurement) { return measurement.measure == kPhyUnread; }

// A gauge that could not be read keeps its last value, so that its fault does not seem to have ended.
void keep_unread_gauges(const PhyReading& reading, const ModuleStatus& last, ModuleStatus& now) {
  std::ranges::copy_if(last.measurements, std::back_inserter(now.measurements), [&](const Measurement& old) {
    if (old.measure == kDiagnosis) return !reading.diagnosis;
    return !reading.cable && !old.span && !is_unread(old);
  });
}

// A device that stays silent is noted once an hour, and not in every round.
bool is_still_silent(const Changes<ModuleStatus>& modules, const PhyReading& reading, Period round) {
  return reading.has_failed && !reading.operation && !modules.empty() &&
         round.until - modules.back().when.until < 1h &&
         std::ranges::any_of(modules.back().value.measurements, is_unread);
}

// Null if the counts have been cleared since, or were never read.
const PhyCounts* counts_before(const PhyReading& reading, const PhyReading* before) {
  if (reading.earlier.empty()) return nullptr;
  const bool is_later =
      before != nullptr && before->counts && before->counts->read_at > reading.earlier.back().read_at;
  return is_later ? &*before->counts : &reading.earlier.back();
}

}  // namespace

std::optional<UsualRawRates::Likeness> UsualRawRates::likeness_of(const PhyReading& reading) {
  if (!reading.operation || !reading.cable) return std::nullopt;
  const PhyOperation& link = *reading.operation;
  if (!link.rate || !link.fec) return std::nullopt;
  return Likeness{link.rate->speed, link.fec->name, reading.cable->type};
}

UsualRawRates::UsualRawRates(const Ports& ports) {
  std::map<Likeness, std::vector<double>> groups;
  for (const Port& port : ports) {
    if (!port.phy) continue;
    const auto likeness = likeness_of(*port.phy);
    const auto rates = phy_rates(*port.phy);
    if (likeness && rates && has_enough_bits(*rates)) groups[*likeness].push_back(rates->raw.rate);
  }
  for (auto& [likeness, rates] : groups) {
    std::ranges::sort(rates);
    if (rates.size() >= kFewestLikeEnds) medians_[likeness] = rates[rates.size() / 2];
  }
}

std::optional<double> UsualRawRates::of(const PhyReading& reading) const {
  const auto likeness = likeness_of(reading);
  const auto found = likeness ? medians_.find(*likeness) : medians_.end();
  return found == medians_.end() ? std::nullopt : std::optional(found->second);
}

void add_module_reading(Changes<ModuleStatus>& modules, const PhyReading& reading, const PhyReading* before,
                        std::optional<double> usual_raw_rate, Period round) {
  const ModuleStatus last = modules.empty() ? ModuleStatus() : modules.back().value;
  const bool has_news = reading.cable || reading.counts || reading.diagnosis || reading.has_failed ||
                        std::ranges::any_of(last.measurements, is_unread);
  if (!has_news || is_still_silent(modules, reading, round)) return;
  ModuleStatus now{reading.cable ? reading.serial() : last.serial, measurements_of(reading, usual_raw_rate)};
  keep_unread_gauges(reading, last, now);
  if (const PhyCounts* from = counts_before(reading, before); from != nullptr && reading.counts) {
    const BitCounts& to = reading.counts->bits;
    std::erase_if(now.measurements,
                  [&](const Measurement& rate) { return has_no_new_errors(rate, from->bits, to); });
    round.since = std::min(round.since, round.until - (to.time - from->bits.time));
  }
  const bool is_new =
      modules.empty() || last.serial != now.serial || std::ranges::any_of(now.measurements, is_near_a_limit);
  // An active link whose errors cannot be judged has not been seen to recover from them.
  const bool lacks_rates = reading.is_active() && !now.raw_ber();
  const bool has_recovered = std::ranges::any_of(last.measurements, [&](const Measurement& earlier) {
    return is_near_a_limit(earlier) && !(lacks_rates && earlier.span);
  });
  if (!is_new && !has_recovered && !has_stepped(last.raw_ber(), now.raw_ber())) return;
  std::erase_if(now.measurements,
                [](const Measurement& one) { return one.measure != kRawBer && !is_near_a_limit(one); });
  modules.push_back({round, std::move(now)});
}

}  // namespace pmad
