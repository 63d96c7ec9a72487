#include "counters/phy_reading.hpp"

#include <algorithm>
#include <numeric>

namespace pmad {
namespace {

constexpr Duration kPhyWindow = 1h;
constexpr Duration kBetweenKeptCounts = 20min;
// A baseline has one time for a whole sweep.
constexpr Duration kDatingTolerance = 5min;

// A clear shows as a count that fell, or as a time since the clear that grew less than the time that passed.
// The bits are left out, because their 64 bits wrap in 16 months at 400 Gb/s.
bool goes_on(const PhyCounts& before, const PhyCounts& now) {
  const Duration passed = now.read_at - before.read_at;
  const BitCounts& from = before.bits;
  const BitCounts& to = now.bits;
  return to.time > from.time && to.time - from.time >= passed - (passed / 100) - kDatingTolerance &&
         to.symbol >= from.symbol && to.effective >= from.effective && to.corrected >= from.corrected &&
         to.symbol.has_value() == from.symbol.has_value() &&
         to.effective.has_value() == from.effective.has_value() &&
         std::ranges::equal(to.raw_by_lane, from.raw_by_lane, std::greater_equal());
}

double bits_between(const BitCounts& from, const BitCounts& to, std::optional<LinkRate> rate) {
  constexpr double kWrap = 0x1p64;
  const double at_line_rate =
      rate ? to_seconds(to.time - from.time) * rate->lanes * info_of(rate->speed).lane_gbaud * 1e9 : 0;
  return at_line_rate > kWrap ? at_line_rate : static_cast<double>(to.bits - from.bits);
}

std::optional<uint8_t> margin_between(const PhyCounts& from, const PhyCounts& to, uint8_t correctable) {
  std::optional<uint8_t> worst;
  for (size_t bin = 0; bin < to.histogram.size(); ++bin) {
    const uint64_t before = bin < from.histogram.size() ? from.histogram[bin].codewords : 0;
    if (to.histogram[bin].codewords > before) worst = std::max(worst.value_or(0), to.histogram[bin].symbols);
  }
  if (!worst || correctable == 0) return std::nullopt;
  return correctable - std::min(correctable, *worst);
}

std::optional<double> share_resent(const PlrCounts& from, const PlrCounts& to) {
  if (to.sent <= from.sent || to.resent < from.resent) return std::nullopt;
  return static_cast<double>(to.resent - from.resent) / static_cast<double>(to.sent - from.sent);
}

}  // namespace

void PhyReading::drop_idle_lanes() {
  if (!cable || !operation || !operation->rate) return;
  const size_t width = operation->rate->lanes;
  for (std::vector<Monitor>* lanes : {&cable->rx_dbm, &cable->tx_dbm})
    lanes->resize(std::min(lanes->size(), width));
}

void PhyReading::drop_dark_lanes() {
  constexpr double kDarkDbm = -30;
  if (!cable || !operation || !operation->is_active || cable->rx_dbm.size() != cable->tx_dbm.size()) return;
  const size_t width = operation->rate ? operation->rate->lanes : SIZE_MAX;
  for (size_t lane = cable->rx_dbm.size(); lane-- > 0;) {
    if (cable->rx_dbm[lane].value > kDarkDbm || (cable->tx_dbm[lane].value > kDarkDbm && lane < width))
      continue;
    for (std::vector<Monitor>* lanes : {&cable->rx_dbm, &cable->tx_dbm})
      lanes->erase(lanes->begin() + static_cast<ptrdiff_t>(lane));
  }
}

void PhyReading::continue_from(const PhyReading& before) {
  const bool is_other_cable = !serial().empty() && !before.serial().empty() && serial() != before.serial();
  if (is_other_cable) return;
  earlier = before.earlier;
  // Where this reading has no counts, the next one is compared with the last that had.
  if (before.counts &&
      (!counts || earlier.empty() || before.counts->read_at - earlier.back().read_at >= kBetweenKeptCounts))
    earlier.push_back(*before.counts);
  if (!counts || earlier.empty()) return;
  if (!goes_on(before.counts.value_or(earlier.back()), *counts)) earlier.clear();
  while (earlier.size() > 1 && counts->read_at - earlier.front().read_at > kPhyWindow)
    earlier.erase(earlier.begin());
}

std::optional<PhyRates> phy_rates(const PhyReading& reading) {
  if (!reading.counts) return std::nullopt;
  const PhyCounts& to = *reading.counts;
  const PhyCounts cleared{};
  const PhyCounts& from = reading.earlier.empty() ? cleared : reading.earlier.front();
  const std::optional<LinkRate> link = reading.operation ? reading.operation->rate : std::nullopt;
  PhyRates rates{.is_increase = !reading.earlier.empty(),
                 .span = to.bits.time - from.bits.time,
                 .bits = bits_between(from.bits, to.bits, link)};
  if (rates.bits == 0) return std::nullopt;

  const auto rate_of = [&](uint64_t errors) {
    return ErrorRate{errors, static_cast<double>(errors) / rates.bits};
  };
  for (size_t lane = 0; lane < to.bits.raw_by_lane.size() && (!link || lane < link->lanes); ++lane)
    rates.raw_by_lane.push_back(to.bits.raw_by_lane.at(lane) - from.bits.raw_by_lane.at(lane));
  // A chip that does not count by lane still counts the bits that FEC corrected.
  const uint64_t of_lanes = std::accumulate(rates.raw_by_lane.begin(), rates.raw_by_lane.end(), uint64_t{0});
  rates.raw = rate_of(of_lanes > 0 ? of_lanes : to.bits.corrected - from.bits.corrected);
  if (to.bits.effective) rates.effective = rate_of(*to.bits.effective - from.bits.effective.value_or(0));
  if (to.bits.symbol) rates.symbol = rate_of(*to.bits.symbol - from.bits.symbol.value_or(0));
  rates.fec_margin = margin_between(from, to, reading.fec().value_or(FecMode{}).correctable);
  if (to.plr) rates.resent_share = share_resent(from.plr.value_or(PlrCounts{}), *to.plr);
  return rates;
}

}  // namespace pmad
