#include "judge/time_shares.hpp"

#include <algorithm>

#include "judge/measurements.hpp"

namespace pmad {
namespace {

// A long window is judged by its worst stretch of this length, so that it hides nothing that a check of that
// time would have shown.
constexpr Millis kJudgedStretch = 15min;
constexpr double kMostOfTheTime = 0.5;
// The median of the links in docs/optics.md. A host has too few cables to give one of its own.
constexpr double kUsualRawBer = 4e-9;

struct Stretch {
  Period when;
  double count = 0;
};

// Each rise is spread evenly over its time.
double count_within(std::span<const Rise> rises, Period period) {
  double count = 0;
  for (const Rise& rise : rises_overlapping(rises, period)) {
    const Period whole = rise.period();
    const Period part{std::max(whole.since, period.since), std::min(whole.until, period.until)};
    count += static_cast<double>(rise.count) * to_seconds(part.length()) / to_seconds(whole.length());
  }
  return count;
}

Stretch worst_stretch(std::span<const Rise> rises, Period window) {
  const Millis length = std::min(kJudgedStretch, window.length());
  Stretch worst;
  for (const Rise& rise : rises_overlapping(rises, window)) {
    const WallTime until = std::clamp(rise.last, window.since + length, window.until);
    const Period when{until - length, until};
    if (const double count = count_within(rises, when); count >= worst.count) worst = {when, count};
  }
  return worst;
}

void add_pause_time(const CounterFacts& times, const Stretch& worst, const Thresholds& thresholds,
                    std::vector<Finding>& findings) {
  EthernetCounter pauses = EthernetCounter::parse(times.name);
  pauses.measure = pauses.measure == kRcvPauseTime ? kRcvPauses : kXmitPauses;
  const std::string name = pauses.name();
  if (threshold_for(name, thresholds)) return;
  auto finding = std::ranges::find(findings, name, &Finding::counter);
  if (finding == findings.end())
    finding = findings.insert(finding, {.kind = "paused"_kind, .severity = Severity::note, .counter = name});
  finding->value = std::min(worst.count / 1e6 / to_seconds(worst.when.length()), 1.0);
  finding->span = worst.when.length();
  finding->dating = Dating::in_window;
  if (finding->value <= kMostOfTheTime) return;
  finding->severity = Severity::warning;
  finding->limit = kMostOfTheTime;
  finding->time = worst.when.until;
}

std::optional<Finding> judge_corrected_bits(const CounterFacts& bits, const Stretch& worst, LinkRate rate) {
  const PhyRates rates{.bits = rate.gbps() * 1e9 * to_seconds(worst.when.length())};
  if (!has_enough_bits(rates)) return std::nullopt;
  return judge_measurement(
      {.measure = EthernetCounter{kRawBer, {}, EthernetCounter::parse(bits.name).member}.name(),
       .value = worst.count / rates.bits,
       .reference = kUsualRawBer,
       .span = worst.when.length()});
}

}  // namespace

bool is_share_of_time(std::string_view counter) {
  const MeasureClass of = measure_named(counter).measure_class;
  return of == MeasureClass::pause_time || of == MeasureClass::corrected_bits;
}

void judge_time_shares(const LinkFacts& link, const Thresholds& thresholds, std::vector<Finding>& findings) {
  if (link.window.length() <= 0ms) return;
  for (const CounterFacts& counter : link.near.counters) {
    if (!is_share_of_time(counter.name)) continue;
    const Stretch worst = worst_stretch(counter.rises, link.window);
    if (worst.count == 0) continue;
    if (measure_of(counter.name) != kCorrectedBits) {
      add_pause_time(counter, worst, thresholds, findings);
    } else if (auto finding = link.rate ? judge_corrected_bits(counter, worst, *link.rate) : std::nullopt) {
      findings.push_back(std::move(*finding));
    }
  }
}

}  // namespace pmad
