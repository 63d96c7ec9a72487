#include "output/finding_text.hpp"

#include "counters/change.hpp"
#include "history/counts.hpp"
#include "output/phy_text.hpp"

namespace pmad {
namespace {

std::string_view words_for(ExpectedRate::Source source) {
  constexpr auto kWords =
      std::to_array<std::string_view>({"expected", "planned", "was", "could be", "like links are",
                                       "its siblings are", "most are", "both ends enable up to"});
  return kWords[raw(source)];
}

std::string times_text(std::string_view what, uint64_t count) {
  return count == 1 ? std::string(what) : fmt::format("{} {} times", what, count);
}

std::string doubt_text(const Finding& finding) {
  return finding.dating == Dating::perhaps_earlier ? ", perhaps before the window" : "";
}

// "PortRcvErrors +26", or without the sign if the count is undated.
std::string counter_text(const Finding& finding) {
  const std::string_view sign = finding.dating == Dating::undated ? "" : "+";
  std::string text = finding.counter;
  if (finding.count && finding.counter == kUncorrectableBlocks) {
    text = fmt::format("{}{} uncorrectable FEC blocks", sign, *finding.count);
  } else if (finding.count) {
    text += fmt::format(" {}{}", sign, *finding.count);
  }
  if (finding.severity >= Severity::unknown && finding.span == 1h) text += " within an hour";
  if (finding.is_saturated) text += " (saturated)";
  return text + doubt_text(finding);
}

std::string waiting_text(const Finding& finding) {
  const double seconds = to_seconds(finding.span.value_or(0ms));
  std::string text = counter_text(finding);
  if (finding.value) {
    text = fmt::format("{} {} of the time", finding.is_fault() ? text : finding.counter,
                       percent(*finding.value));
  } else if (!finding.is_fault() && finding.count && seconds > 0) {
    text = fmt::format("{} at {}/s", finding.counter,
                       with_si_prefix(static_cast<double>(*finding.count) / seconds));
  }
  return finding.load ? fmt::format("{}, load {}", text, percent(*finding.load)) : text;
}

std::string state_text(const Finding& finding) {
  if (!finding.detail.empty()) return finding.detail;
  if (finding.state == LinkState::missing) return "device is missing";
  if (!finding.state) return "device or port is missing";
  if (finding.state == LinkState::down) return "link is down";
  return fmt::format("stays in {}; check the subnet manager", kLinkStateNames[raw(*finding.state)]);
}

std::string unreadable_text(const Finding& finding) {
  const std::string& what = finding.counter.empty() ? finding.detail : finding.counter;
  return what.empty() ? "no error counter can be read" : what + " cannot be read";
}

std::string rate_cause(LinkRate rate, const ExpectedRate& expected, uint64_t links) {
  return fmt::format("{}{}, {} {}", rate.name(), links > 1 ? fmt::format(" on {} like links", links) : "",
                     words_for(expected.source),
                     expected.rate ? expected.rate->name() : fmt::format("{:g} Gb/s", expected.gbps));
}

std::string layout_text(const Finding& finding) {
  const uint64_t count = finding.count.value_or(0);
  const std::string_view plural = count == 1 ? "" : "s";
  switch (finding.kind) {
    case FindingKind::outage:
      return fmt::format("{}, with {} link{}",
                         finding.is_fault() ? "gone from the fabric" : "no answer to discovery", count,
                         plural);
    case FindingKind::miswired:
      return fmt::format("plugged into {}, belongs in {}", finding.far_end, finding.detail);
    case FindingKind::moved: return "moved from " + finding.detail;
    case FindingKind::wrong_rail: return fmt::format("other hosts have {} on this leaf", finding.detail);
    case FindingKind::same_leaf: return "on the same leaf as " + finding.detail;
    case FindingKind::few_uplinks:
      return fmt::format("{} uplink{}, most leaves have {}", count, plural, finding.threshold.value_or(0));
    case FindingKind::loop: return "the switch is cabled to itself";
    case FindingKind::duplicate:
      return count > 0 ? fmt::format("{} nodes have this name", count) : "has the GUID of " + finding.detail;
    case FindingKind::unplanned: return "not in the plan";
    default: return finding.detail;
  }
}

}  // namespace

std::string finding_text(const Finding& finding) {
  if (!finding.host_text.empty()) return finding.host_text;
  if (is_physical(finding.kind)) return phy_finding_text(finding);
  const uint64_t count = finding.count.value_or(0);
  switch (finding.kind) {
    case FindingKind::missing:
    case FindingKind::not_active: return state_text(finding);
    case FindingKind::rate:
      if (!finding.rate || !finding.expected) break;
      return fmt::format("runs at {}, {} {:g}", rate_text(*finding.rate), words_for(finding.expected->source),
                         finding.expected->gbps);
    case FindingKind::link_down: return times_text("link went down", count) + doubt_text(finding);
    case FindingKind::errors:
      if (finding.counter != kCounters[kSymbolErrors].name || finding.severity == Severity::note)
        return counter_text(finding);
      return fmt::format("{} symbol errors within an hour{}", count, doubt_text(finding));
    case FindingKind::retransmissions: return counter_text(finding);
    case FindingKind::congested: return waiting_text(finding);
    case FindingKind::restarting:
      return fmt::format("the far end keeps restarting: {}", counter_text(finding));
    case FindingKind::restarted: return fmt::format("the far end restarted: {}", counter_text(finding));
    case FindingKind::unreadable: return unreadable_text(finding);
    case FindingKind::saturated: return finding.counter + " is saturated";
    case FindingKind::no_sample: return "gave no fresh sample in time";
    case FindingKind::not_watched: return "is not watched; see pmactl doctor";
    case FindingKind::bad_window:
      return finding.detail.empty() ? "the window begins in the future" : finding.detail;
    default: break;
  }
  return layout_text(finding);
}

std::string cause_text(const Finding& finding) {
  if (!finding.host_text.empty()) return finding.host_text;
  switch (finding.kind) {
    case FindingKind::not_active:
      if (finding.state == LinkState::down) return "the link is down";
      return fmt::format("in state {}, not active",
                         kLinkStateNames[raw(finding.state.value_or(LinkState::down))]);
    case FindingKind::rate:
      if (!finding.rate || !finding.expected) break;
      return rate_cause(*finding.rate, *finding.expected, finding.count.value_or(1));
    case FindingKind::link_down: return counter_text(finding) + (finding.at_both_ends ? " at both ends" : "");
    case FindingKind::errors:
    case FindingKind::saturated: return counter_text(finding);
    default: break;
  }
  return finding_text(finding);
}

std::string percent(double share) {
  return fmt::format("{:.{}f}%", 100 * share, static_cast<int>(share >= 0.0005 && share < 0.0095));
}

}  // namespace pmad
