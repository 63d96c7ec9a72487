#include "health/rules.hpp"

#include <algorithm>

#include "counters/table.hpp"

namespace pmad {
namespace {

struct CountRule {
  Health status{};  // of a count above the threshold
  uint64_t threshold = 0;
};

// The customary limit: one bad bit in 10^12 on a 4X QDR link.
constexpr uint64_t kSymbolErrorsPerHour = 120;

CountRule rule_for(const std::string& name, const Limits& limits) {
  if (const auto set = limits.thresholds.find(name); set != limits.thresholds.end()) {
    return {Health::unhealthy, set->second};
  }
  const auto counter = find_counter(name);
  if (counter == kSymbolErrors) return {Health::unhealthy, kSymbolErrorsPerHour};
  if (counter == kLinkDowns || counter == kLocalLinkIntegrityErrors || counter == kBufferOverruns) {
    return {Health::unhealthy};
  }
  return {Health::warning, is_routine(name) ? UINT64_MAX : 0};
}

std::string count_text(const std::string& name, uint64_t count) {
  const auto counter = find_counter(name);
  if (counter == kLinkDowns)
    return count == 1 ? "link went down" : fmt::format("link went down {} times", count);
  if (counter == kSymbolErrors) return fmt::format("{} symbol errors within an hour", count);
  return fmt::format("{} +{}", name, count);
}

std::optional<Finding> judge_count(const Topic& topic, const Series& series, const Limits& limits, Time start,
                                   Instant now) {
  const bool is_link_down = topic.kind == EventKind::link_down;
  if (!is_link_down && topic.kind != EventKind::errors) return std::nullopt;
  const std::string name = is_link_down ? std::string(kCounters[kLinkDowns].name) : topic.counter;
  const CountRule rule = rule_for(name, limits);
  const WindowSum sum =
      find_counter(name) == kSymbolErrors ? peak_after(series, start, 1h) : sum_after(series, start);
  if (!sum.latest || sum.possible <= rule.threshold) return std::nullopt;

  const char* const counted = find_counter(name) ? "errors" : "retransmissions";
  Finding finding{.status = rule.status,
                  .kind = is_link_down ? "link_down" : counted,
                  .text = count_text(name, sum.certain),
                  .counter = name,
                  .count = sum.certain,
                  .threshold = rule.threshold,
                  .time = now.wall_of(*sum.latest)};
  if (sum.certain > rule.threshold) return finding;
  finding.status = std::min(rule.status, Health::unknown);
  finding.text = count_text(name, sum.possible) + ", perhaps before the window";
  finding.count = sum.possible;
  finding.time.reset();
  return finding;
}

std::optional<Finding> judge_link(const History& history, const Limits& limits, Instant now) {
  if (!history.link || history.link_unreadable) {
    return Finding{.kind = "unreadable", .text = "the link's state cannot be read"};
  }
  const auto& [state, rate, lid] = *history.link;
  if (state != LinkState::active) {
    Finding finding{.status = Health::unhealthy, .kind = "not_active", .text = "link is down"};
    if (state == LinkState::missing) {
      finding.kind = "missing";
      finding.text = "device is missing";
    } else if (state != LinkState::down) {
      finding.text = fmt::format("link is not active ({})", kLinkStateNames[raw(state)]);
    }
    const Series& downs = history.series_of({EventKind::link_down});
    if (!downs.empty()) finding.time = now.wall_of(downs.back().last);
    return finding;
  }
  if (!rate) {
    if (limits.expect_gbps == 0) return std::nullopt;
    return Finding{.kind = "unreadable", .text = "the link's rate cannot be read"};
  }
  const bool too_slow = rate->gbps() < limits.expect_gbps;
  const double wanted = too_slow ? limits.expect_gbps : history.best_gbps;
  if (rate->gbps() >= wanted) return std::nullopt;
  return Finding{
      .status = too_slow ? Health::unhealthy : Health::warning,
      .kind = "rate",
      .text = fmt::format("runs at {}, {} {:g}", rate_text(*rate), too_slow ? "expected" : "was", wanted),
      .gbps = rate->gbps(),
      .threshold_gbps = wanted};
}

std::optional<Finding> judge_source(const History& history) {
  if (!history.shows_errors) return Finding{.kind = "unreadable", .text = "no error counter can be read"};
  for (const auto& [name, baseline] : history.baselines) {
    if (baseline.unreadable_since && !is_routine(name)) {
      return Finding{.kind = "unreadable", .text = name + " cannot be read", .counter = name};
    }
  }
  return std::nullopt;
}

}  // namespace

Limits Limits::overridden_by(const Limits& other) const {
  Limits limits = other;
  if (other.expect_gbps == 0) limits.expect_gbps = expect_gbps;
  limits.thresholds.insert(thresholds.begin(), thresholds.end());
  return limits;
}

std::vector<Finding> judge(const History& history, const Limits& limits, Time start, Instant now) {
  std::vector<Finding> findings;
  const auto add = [&](std::optional<Finding> finding) {
    if (finding) findings.push_back(std::move(*finding));
  };
  add(judge_link(history, limits, now));
  for (const auto& [topic, series] : history.series) add(judge_count(topic, series, limits, start, now));
  if (history.link && history.link->state == LinkState::missing) return findings;

  if (start < now.time) add(judge_source(history));
  for (const std::string& name : history.saturated) {
    add(Finding{
        .status = Health::warning, .kind = "saturated", .text = name + " is saturated", .counter = name});
  }
  return findings;
}

}  // namespace pmad
