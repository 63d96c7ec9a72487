#include "judge/finding_text.hpp"

#include <fmt/args.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "counters/change.hpp"
#include "history/rail_setup.hpp"
#include "judge/measures.hpp"
#include "mad/phy_registers.hpp"

namespace pmad {
namespace {

std::string_view doubt_text(const Finding& finding) {
  return finding.dating == Dating::perhaps_earlier ? ", perhaps before the window" : "";
}

// "PortRcvErrors +26", or without the sign if the count is undated.
std::string counter_text(const Finding& finding) {
  const std::string_view sign = finding.dating == Dating::undated ? "" : "+";
  const auto counter = EthernetCounter::parse(finding.counter);
  std::string text(counter.measure);
  if (finding.count && finding.counter == kResentBlocks) {
    text = fmt::format("{}{} FEC blocks resent by PLR", sign, *finding.count);
  } else if (finding.count && counts_lost_blocks(finding.counter)) {
    text = fmt::format("{}{} uncorrectable FEC blocks{}", sign, *finding.count,
                       finding.counter == kPerhapsResentBlocks ? " (PLR may have resent them)" : "");
  } else if (finding.count) {
    text += fmt::format(" {}{}", sign, *finding.count);
  }
  text += counter.place();
  if (finding.is_hourly) text += " within an hour";
  if (finding.is_saturated) text += " (saturated)";
  return text.append(doubt_text(finding));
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

// "paused the switch 1200 times on priority 3, 2% of 15 min". A warning leaves the count out.
std::string pauses_text(const Finding& finding) {
  const std::string place = EthernetCounter::parse(finding.counter).place();
  const std::string_view who = measure_named(finding.counter).words;
  const std::string share =
      fmt::format("{} of {}", percent(finding.value.value_or(0)), span_text(finding.span.value_or(0ms)));
  if (finding.severity == Severity::warning || !finding.count)
    return fmt::format("{} for {}{}", who, share, place);
  return fmt::format("{} {}{}{}", who, counted(*finding.count, "time"), place,
                     finding.value ? ", " + share : "");
}

std::string missing_text(const Finding& finding) {
  if (!finding.detail.empty()) return finding.detail;
  return finding.state ? "device is missing" : "device or port is missing";
}

std::string unreadable_text(const Finding& finding) {
  const std::string& what = finding.counter.empty() ? finding.detail : finding.counter;
  return what.empty() ? "no error counter can be read" : what + " cannot be read";
}

std::string rates_text(const Finding& finding) {
  constexpr auto kSourceWords = std::to_array<std::string_view>(
      {"expected", "planned", "was", "could be", "like links are", "its host's other rails are",
       "its siblings are", "most are", "both ends enable up to"});
  if (!finding.rate || !finding.expected) return "";
  const ExpectedRate& expected = *finding.expected;
  return fmt::format("{}{}, {} {:g}", rate_text(*finding.rate),
                     expected.links > 1 ? fmt::format(" on {} like links", expected.links) : "",
                     kSourceWords[raw(expected.source)], expected.gbps);
}

std::string error_rate_text(const Finding& finding) {
  return fmt::format("{} {} in {}{}{}", measure_named(finding.counter).words,
                     ber_text(finding.value.value_or(0)),
                     finding.dating == Dating::undated ? "the last " : "",
                     span_text(finding.span.value_or(0ms)), EthernetCounter::parse(finding.counter).place());
}

// "1e-13" or "2.4e-04".
std::string rate_limit_text(double limit) {
  const std::string text = fmt::format("{:.1e}", limit);
  return text.find(".0e") == std::string::npos ? text : fmt::format("{:.0e}", limit);
}

std::string gauge_text(const Finding& finding) {
  const Measure measure = measure_named(finding.counter);
  return fmt::format("{} {:.3g} {}{}", measure.words, finding.value.value_or(0), measure.unit,
                     finding.lane ? fmt::format(" on lane {}", *finding.lane) : "");
}

using TextFields = std::vector<std::pair<const char*, std::string>>;

void add_subnet_fields(const Finding& finding, TextFields& fields) {
  const auto [ports, hosts, targets, lid, is_unsettled, may_be_busy] =
      finding.subnet.value_or(SubnetEvidence{});
  const bool is_over = finding.has_ended();
  const uint64_t count = finding.count.value_or(0);
  const std::string first = fmt::format("LID {}", raw(lid.value_or(Lid{})));
  fields.insert(fields.end(),
                {{"ports", ports.empty() ? "" : fmt::format(": {}", fmt::join(ports, ", "))},
                 {"at_hosts", hosts.empty() ? "" : " at " + hosts},
                 {"each_of", hosts.empty() ? "" : fmt::format("each of {} ports at {} ", count, hosts)},
                 {"entries", count > 1 ? fmt::format("{} and {} more", first, count - 1) : first},
                 {"cut", fmt::format("{} {} reach {}", hosts, is_over ? "could not" : "cannot", targets)},
                 {"answers", is_over ? "answered" : "answers"},
                 {"answer", is_over ? "answered" : "answer"},
                 {"sends", is_over ? "sent" : "sends"},
                 {"have", is_over ? "had" : "have"},
                 {"can", is_over ? "could" : "can"}});
}

void add_host_fields(const Finding& finding, TextFields& fields) {
  const auto counter = EthernetCounter::parse(finding.counter);
  const uint64_t count = finding.count.value_or(0);
  fields.insert(fields.end(),
                {{"reason", finding.detail.empty() ? "" : fmt::format(" ({})", finding.detail)},
                 {"member", std::string(counter.member)},
                 {"place", counter.place()},
                 {"pauses", pauses_text(finding)},
                 {"packets", counted(count, "packet")},
                 {"connections", counted(count, "connection")},
                 {"setting", fmt::format("{} {}", words_for_item(finding.counter), finding.detail)},
                 {"usual_setting", finding.usual_setting}});
}

}  // namespace

std::string finding_text(const Finding& finding, std::string_view peer) {
  if (!finding.host_text.empty()) return finding.host_text;
  const uint64_t count = finding.count.value_or(0);
  const double value = finding.value.value_or(0);
  const double limit = finding.limit.value_or(0);
  const auto tense = [&](const char* field, std::string_view present, std::string_view past) {
    return std::pair(field, std::string(finding.has_ended() ? past : present));
  };
  TextFields fields{{"detail", finding.detail},
                    {"far_end", finding.far_end},
                    {"peer", std::string(peer)},
                    {"counter", finding.counter},
                    {"count", std::to_string(count)},
                    {"s", count == 1 ? "" : "s"},
                    {"usual", std::to_string(finding.usual.value_or(0))},
                    {"links", counted(count, "link")},
                    {"times", count == 1 ? "" : fmt::format(" {} times", count)},
                    {"ends", finding.at_both_ends ? " at both ends" : ""},
                    {"doubt", std::string(doubt_text(finding))},
                    {"counted", counter_text(finding)},
                    {"waiting", waiting_text(finding)},
                    {"state", std::string(kLinkStateNames[raw(finding.state.value_or(LinkState::missing))])},
                    {"missing", missing_text(finding)},
                    {"unreadable", unreadable_text(finding)},
                    {"rates", rates_text(finding)},
                    {"error_rate", error_rate_text(finding)},
                    {"rate_limit", rate_limit_text(limit)},
                    {"complaint", complaint_text(static_cast<uint16_t>(std::clamp(value, 0.0, 65535.0)))},
                    {"gauge", gauge_text(finding)},
                    {"limit", fmt::format("{:.3g}", limit)},
                    {"symbols", fmt::format("{:g} symbol{}", value, value == 1 ? "" : "s")},
                    tense("is", "is", "was"),
                    tense("was", "", "was "),
                    tense("stays", "stays", "stayed"),
                    tense("runs", "runs", "ran")};
  add_subnet_fields(finding, fields);
  add_host_fields(finding, fields);
  fmt::dynamic_format_arg_store<fmt::format_context> arguments;
  for (const auto& [name, text] : fields) arguments.push_back(fmt::arg(name, text));
  const bool is_unsettled = finding.subnet && finding.subnet->is_unsettled;
  return (is_unsettled ? "perhaps still being set up: " : "") +
         fmt::vformat(finding.row().wording, arguments);
}

std::string percent(double share) {
  return fmt::format("{:.{}f}%", 100 * share, static_cast<int>(share >= 0.0005 && share < 0.0095));
}

std::string ber_text(double rate) { return rate == 0 ? "0" : fmt::format("{:.1e}", rate); }

}  // namespace pmad
