// The names under which a RoCE port's Ethernet counts are kept, whatever its driver calls them.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace pmad {

// Both link layers count these under one name.
inline constexpr std::string_view kUncorrectableBlocks = "UncorrectableFECBlocks";
inline constexpr std::string_view kCorrectedBits = "CorrectedFECBits";
inline constexpr std::string_view kRcvPauses = "RcvPauses";
inline constexpr std::string_view kXmitPauses = "XmitPauses";
inline constexpr std::string_view kRcvPauseTime = "RcvPauseMicroseconds";
inline constexpr std::string_view kXmitPauseTime = "XmitPauseMicroseconds";
inline constexpr std::string_view kPauseStorms = "PauseStorms";
inline constexpr std::string_view kPauseStormWarnings = "PauseStormWarnings";
// These two are the same discards, on a priority without PFC and on one with it.
inline constexpr std::string_view kRcvDiscards = "RcvDiscards";
inline constexpr std::string_view kLosslessDiscards = "LosslessDiscards";
inline constexpr std::string_view kEcnMarks = "RcvECNMarks";
inline constexpr std::string_view kXmitCnps = "XmitCNPs";
inline constexpr std::string_view kRcvCnps = "RcvCNPs";
inline constexpr std::string_view kMemberLinkDowns = "MemberLinkDowns";
inline constexpr std::string_view kGidMoves = "GIDMoves";

// A healthy port counts these whenever the network is busy.
inline constexpr std::array kCongestionMeasures{kRcvPauses,   kXmitPauses, kRcvPauseTime, kXmitPauseTime,
                                                kRcvDiscards, kEcnMarks,   kXmitCnps,     kRcvCnps};
inline constexpr std::array kEthernetErrors{kPauseStorms, kPauseStormWarnings, kLosslessDiscards,
                                            kMemberLinkDowns, kGidMoves};

// "RcvPauses" of "RcvPauses[3]@eth1". Any other counter's name is its measure.
constexpr std::string_view measure_of(std::string_view counter) {
  return {counter.begin(), std::ranges::find_if(counter, [](char c) { return c == '[' || c == '@'; })};
}

// The parts of a name such as "RcvPauses[3]@eth1".
struct EthernetCounter {
  std::string_view measure;
  std::optional<uint8_t> priority;
  std::string_view member;  // of a bond

  // The parts point into `name`.
  static constexpr EthernetCounter parse(std::string_view name) {
    EthernetCounter counter{measure_of(name)};
    name.remove_prefix(counter.measure.size());
    if (name.size() >= 3 && name[0] == '[') counter.priority = static_cast<uint8_t>(name[1] - '0');
    if (const size_t at = name.find('@'); at != std::string_view::npos) counter.member = name.substr(at + 1);
    return counter;
  }

  std::string name() const {
    return fmt::format("{}{}{}{}", measure, priority ? fmt::format("[{}]", *priority) : "",
                       member.empty() ? "" : "@", member);
  }
  // " on priority 3 of eth1", or as much of that as applies.
  std::string place() const {
    if (!priority) return member.empty() ? "" : fmt::format(" on {}", member);
    return fmt::format(" on priority {}{}{}", *priority, member.empty() ? "" : " of ", member);
  }
};

inline bool is_of_congestion(std::string_view counter) {
  return std::ranges::count(kCongestionMeasures, measure_of(counter)) > 0;
}

}  // namespace pmad
